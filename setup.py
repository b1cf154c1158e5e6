import sys
from collections import defaultdict
from pathlib import Path

from setuptools import find_packages, setup

# colcon cannot read `python_requires`.
if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("uq_perception needs Python 3.10 or later, as ROS 2 Humble and Jazzy have")

NAME = "uq_perception"
REPORT = ["jinja2>=3", "matplotlib>=3.6", "scikit-learn>=1.1"]
TRAIN = ["onnx>=1.14", "timm>=1.0", "torch>=2.6", "torchvision>=0.21", *REPORT]
UI = ["fastapi>=0.110", "uvicorn>=0.27"]
TEST = ["hypothesis", "pytest", "pytest-timeout"]


def shared_files() -> list[tuple[str, list[str]]]:
    by_folder = defaultdict(list)
    for top in ("config", "launch", "models"):
        for path in sorted(Path(top).rglob("*.*")):
            if path.is_file() and path.suffix not in (".pyc", ".pt"):
                by_folder[f"share/{NAME}/{path.parent}"].append(str(path))
    return [
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        # Where `ros2 run` and `ros2 launch` look for executables.
        (f"lib/{NAME}", sorted(map(str, Path("scripts/nodes").iterdir()))),
        *by_folder.items(),
    ]


setup(
    name=NAME,
    version="0.3.0",
    description="Stops a robot from grasping what it does not recognise",
    license="Apache-2.0",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "evaluation/*.j2", "ui/static/*"]},
    data_files=shared_files(),
    install_requires=[
        "backports.zstd; python_version < '3.14'",
        "ftfy>=6",
        "lz4",
        "mcap>=1.2",
        "numpy>=1.21",
        "onnxruntime>=1.17",
        "opencv-python-headless>=4.8,!=5.0.0.93",
        "openvino>=2024.4; platform_machine == 'x86_64'",
        "pi-heif",
        "pillow>=11.3",
        "pydantic>=2.6",
        "pytransform3d>=3.6",
        "pyyaml>=5.4",
        "rosbags>=0.11",
        "ruamel.yaml",
        "safetensors>=0.4",
        "scipy>=1.8",
        "threadpoolctl>=3",
        "tqdm",
    ],
    extras_require={
        "gpu": ["onnx>=1.14", "pycuda"],
        "report": REPORT,
        "sim": ["mujoco>=3.2"],
        "train": TRAIN,
        "ui": UI,
        "test": TEST,
        "dev": [
            *TRAIN,
            *TEST,
            *UI,
            *(f"colcon-{part}" for part in ("bash", "recursive-crawl", "ros")),
            *(f"colcon-package-{part}" for part in ("information", "selection")),
            "import-linter",
            "lightning",  # torch-uncertainty imports it
            "mapie",
            "mypy",
            "pytorch-ood",
            "ruff",
            "selenium",
            "tensorrt-rtx-cu13; platform_machine == 'x86_64'",
            "torch-uncertainty",
            "types-PyYAML",
            "types-tqdm",
        ],
    },
    entry_points={"console_scripts": [f"uq-perception = {NAME}.cli.main:main"]},
)
