"""How camera drivers name their topics."""

_OLD, _NEW = "/camera/", "/camera/camera/"  # realsense-ros before 4.55, and since
_COLOUR = "color/"


def spellings(topic: str) -> list[str]:
    """The topic, and what the other generation of the RealSense driver would call it."""
    if topic.startswith(_NEW):
        return [topic, topic.replace(_NEW, _OLD, 1)]
    return [topic, topic.replace(_OLD, _NEW, 1)] if topic.startswith(_OLD) else [topic]


def camera_topics(image: str) -> dict[str, str]:
    """The image's topic, with the depth and the camera info that usually go with it."""
    raw = image.removesuffix("/compressed")
    folder = raw[: raw.rfind("/") + 1]
    topics = {"image": image, "camera_info": f"{folder}camera_info", "depth": "depth"}
    if folder.endswith(_COLOUR):
        topics["depth"] = f"{folder.removesuffix(_COLOUR)}aligned_depth_to_color/image_raw"
    return topics
