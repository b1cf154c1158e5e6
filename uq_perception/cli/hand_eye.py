from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import arm_options
from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.robot.hand_eye import SQUARE_MM, board_pdf, measure_mount
from uq_perception.robot.youbot import kinematics


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--board", metavar="PDF", type=Path, help="only write the chessboard, to print at 100%%"
    )
    parser.add_argument(
        "--square-mm",
        metavar="MM",
        type=float,
        default=SQUARE_MM,
        help=f"the side of a printed square (default: {SQUARE_MM:g})",
    )
    arm_options.add_arguments(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    if options.board:
        with options.board.open("xb") as file:
            file.write(board_pdf())
        print(f"Wrote {options.board}. Printed at 100%, a square is {SQUARE_MM:g} mm wide.")
        return
    if not 5 <= options.square_mm <= 100:
        raise UQError(f"--square-mm must be from 5 to 100 millimetres, not {options.square_mm:g}")
    settings = arm_options.settings_of(options)
    with arm_options.camera(options, settings) as photograph:
        measured = measure_mount(photograph, settings, kinematics, options.square_mm)
    if options.json:
        shared.print_json(measured._asdict())
        return
    values = ", ".join(f"{value:.5f}" for value in measured.camera_mount)
    print(
        f"{measured.looks} looks agree on the board within {1000 * measured.scatter:.1f} mm, and "
        f"within {1000 * measured.scatter_before:.1f} mm with the present camera_mount.\n"
        f"Give grasp_behaviour this parameter:\n\n    camera_mount: [{values}]"
    )
