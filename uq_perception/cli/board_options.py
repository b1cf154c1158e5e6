"""What `hand-eye` and `fixed-camera` share: the printed chessboard."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.robot.board import SQUARE_MM, board_pdf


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


def write_board(path: Path) -> None:
    with path.open("xb") as file:
        file.write(board_pdf())
    print(f"Wrote {path}. Printed at 100%, a square is {SQUARE_MM:g} mm wide.")


def square_mm(options: Namespace) -> float:
    if not 5 <= options.square_mm <= 100:
        raise UQError(f"--square-mm must be from 5 to 100 millimetres, not {options.square_mm:g}")
    return float(options.square_mm)
