from argparse import ArgumentParser, Namespace

from uq_perception.cli import arm_options, board_options
from uq_perception.cli import options as shared
from uq_perception.robot.hand_eye import measure_mount
from uq_perception.robot.youbot import kinematics


def add_arguments(parser: ArgumentParser) -> None:
    board_options.add_arguments(parser)
    arm_options.add_arguments(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    if options.board:
        board_options.write_board(options.board)
        return
    square_mm, settings = board_options.square_mm(options), arm_options.settings_of(options)
    with arm_options.camera(options, settings) as photograph:
        measured = measure_mount(photograph, settings, kinematics, square_mm)
    if options.json:
        shared.print_json(measured._asdict())
        return
    values = ", ".join(f"{value:.5f}" for value in measured.camera_mount)
    print(
        f"{measured.looks} looks agree on the board within {1000 * measured.scatter:.1f} mm, and "
        f"within {1000 * measured.scatter_before:.1f} mm with the present camera_mount.\n"
        f"Give grasp_behaviour this parameter:\n\n    camera_mount: [{values}]"
    )
