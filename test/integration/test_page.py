"""The web page in a real browser: against the real node, and on a recording."""

import http.server
import signal
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from page_harness import Browser, Server, until
from rclpy.action import ActionClient, ActionServer
from rclpy.task import Future
from samples import camera_info, write_bag
from sensor_msgs.msg import CameraInfo, Image
from uq_perception_msgs.action import Pick
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.fitting.lessons.store import Lessons
from uq_perception.io.images import write_image
from uq_perception.model.store import load_bundle
from uq_perception.perception.object_notes import read_note
from uq_perception.ros.messages import image_message
from uq_perception.ros.results import detection_of
from uq_perception.ros.tools.processes import NodeProcess
from uq_perception.sim.flaws import CAMERA

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with closing(Browser()) as opened:
        yield opened


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield lambda thing: opened.enter_context(closing(thing))


class Robot:
    """The real node, on the simulator's table. The test's own node spins on a thread."""

    def __init__(self, ros, rendered, model="general"):
        self._ros, self._rendered, self._results = ros, rendered, []
        self._topics = {
            name: ros.node.create_publisher(kind, name, 2)
            for name, kind in (("depth", Image), ("camera_info", CameraInfo), ("image", Image))
        }
        ros.node.create_subscription(ClassifiedObjectArray, "objects", self._results.append, 5)
        ros.node.create_timer(0.3, self._photograph)
        self._pick_end = Future()
        self._actions = [
            ActionServer(ros.node, Pick, "pick", self._pick),
            ActionClient(ros.node, Pick, "pick"),
        ]
        self._is_open = True
        self._thread = threading.Thread(target=ros.wait, args=(lambda: not self._is_open, 400))
        self._thread.start()
        self.start_node(model)

    def start_node(self, model="general"):
        parameters = {"model": model, "finder": "depth", "crop_folder": "crops", "threads": 1}
        self.node = NodeProcess("perception", parameters)

    def restart(self, model="general"):
        """Returns every result that the new node gives in its first second."""
        self.node.process.kill()
        self.node.process.wait()
        time.sleep(0.5)
        self._results.clear()
        self.start_node(model)
        until(lambda: len(self._results) > 2)
        return list(self._results)

    def model_id(self):
        self._results.clear()
        return until(lambda: self._results)[-1].model_id

    def says(self, box):
        """The label that the next result accepts there, or None."""
        self._results.clear()
        found = map(detection_of, until(lambda: self._results)[-1].objects)
        return next((d.label for d in found if d.box.iou(box) > 0.5 and not d.uncertain), None)

    def listeners(self):
        return [self._ros.node.count_subscribers(topic) for topic in ("image", "objects")]

    def start_pick(self):
        until(self._actions[1].send_goal_async(Pick.Goal()).done)

    def end_pick(self):
        self._pick_end.set_result(None)

    def close(self):
        self.node.close()
        self._is_open = False
        self._thread.join()
        for action in self._actions:
            action.destroy()

    async def _pick(self, goal):
        await self._pick_end
        goal.succeed()
        return Pick.Result()

    def _photograph(self):
        header = self._ros.header()
        self._topics["camera_info"].publish(camera_info(header, CAMERA))
        self._topics["depth"].publish(image_message(header, self._rendered.depth))
        self._topics["image"].publish(image_message(header, self._rendered.image))


def taken(result):
    return {found.label for found in result.objects if not found.uncertain}


def test_teaching_a_running_robot(ros, rendered, carrot_box, can_box, browser, stack):
    robot, server = stack(Robot(ros, rendered)), stack(Server())
    assert robot.says(carrot_box) is None and robot.listeners() == [1, 1]
    browser.driver.get(server.link)

    # A flagged object is taught until it is accepted.
    browser.select(carrot_box)
    browser.shows("#verdict", "leaves it alone")
    browser.one("#figures summary").click()
    browser.shows("#why tr.error", "novelty")
    assert len(browser.texts("#why .chips li")) == 8 and robot.listeners() == [2, 2]
    browser.type("#name", "carrot")
    until(lambda: robot.says(carrot_box) == "carrot")
    browser.shows("#verdict", "pick it up, as carrot")
    browser.shows("#advice", "needs more photos")
    until(lambda: browser.one("#why .nearest img").get_property("naturalWidth"))

    # During a pick, a wrong accept is corrected, and the node restarts with no page to help it.
    browser.select(can_box)
    browser.type("#name", "motor")
    until(lambda: robot.says(can_box) == "MOTOR")
    robot.start_pick()
    browser.actions().double_click(browser.one("#never")).perform()
    browser.shows("#meaning", "marked never")
    assert sorted(p.label for p in Lessons(Path("lessons")).photos()) == ["_unknown", "carrot"]
    server.process.send_signal(signal.SIGSTOP)
    browser.shows("#progress", "Nothing here is live", timeout=6)
    assert not browser.texts("polygon")
    assert all("carrot" in taken(r) and "MOTOR" not in taken(r) for r in robot.restart())
    robot.end_pick()
    server.process.send_signal(signal.SIGCONT)
    browser.shows("#progress", "All lessons are in use")

    # The page's server is killed. The next one has the lessons, and can undo them.
    browser.one("#pause").click()
    browser.shows("#not-live", "not live")
    server.close()
    browser.shows("#progress", "lost its server")
    stack(Server(port=server.port))
    browser.shows("#undo", "Undo teaching 1 photo as “never grasp”")
    browser.one("#undo").click()
    until(lambda: robot.says(can_box) == "MOTOR")
    assert robot.says(carrot_box) == "carrot"

    # Caution is a change like any other. What the node has saved is there to review.
    browser.one("#caution [value=high]").click()
    browser.shows("#said", "setting caution to high")
    until(lambda: browser.one("#caution [value=high]").is_selected())
    crops = len(list(Path("crops/_unsorted").glob("*.png")))
    browser.one("a[href='#review']").click()
    browser.shows("#waiting", str(crops))
    browser.one("#groups .pictures button").click()
    browser.actions().send_keys("duxn\n").perform()
    browser.shows("#said", "teaching 1 photo as duxn")
    (lesson,) = Path("lessons/duxn").iterdir()
    assert read_note(lesson).mm_per_pixel and read_note(lesson).outline
    robot.node.process.kill()
    browser.shows("#progress", "not running")
    assert not browser.script_errors()
    browser.driver.get("about:blank")


def test_only_a_lesson_changes_a_trained_model_and_undo_brings_it_back(
    ros, rendered, carrot_box, browser, stack
):
    write_image(Path("lessons/carrot/copied.png"), rendered.image[carrot_box.slices])
    robot, server = stack(Robot(ros, rendered, "stations")), stack(Server())
    trained = load_bundle("stations").model_id
    browser.driver.get(server.link + "#classes")
    browser.shows("#progress", "does not use these lessons")
    assert robot.model_id() == trained
    browser.one("#use").click()
    until(lambda: robot.says(carrot_box) == "carrot")
    browser.one("#taught .all").click()
    browser.one("#taught .danger").click()
    until(lambda: robot.model_id() == trained)
    browser.one("#undo").click()
    browser.shows("#progress", "All lessons are in use")
    assert robot.says(carrot_box) == "carrot"
    browser.one("#drop-all").click()
    until(lambda: robot.model_id() and list(robot._results[-1].class_names) == ["carrot"])
    browser.one("#undo").click()
    browser.shows("#undo", "Nothing to undo")
    browser.driver.get("about:blank")
    until(lambda: robot.listeners() == [1, 1])


def test_a_recording_its_review_queue_and_two_pages(rendered, carrot_box, can_box, browser, stack):
    write_bag(Path("bag"), [np.full_like(rendered.image, 150), rendered.image])
    for number, box in enumerate([carrot_box, can_box, carrot_box.grown(1.1)]):
        crop = np.rot90(rendered.image[box.slices], number)
        write_image(Path(f"crops/_unsorted/{number}.png"), crop)
    server = stack(Server("bag", "--crop-folder", "crops/_unsorted"))
    browser.driver.get(server.link + "#classes")
    browser.shows("#taught", "No lessons yet")
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("window")
    browser.driver.get(server.link)

    browser.shows("#position", "Frame 1 of 2")
    browser.one("#next").click()
    until(lambda: len(browser.texts("polygon")) >= 5)
    assert browser.one("#outlines").rect == pytest.approx(browser.one("#frame").rect, abs=1)
    browser.select(carrot_box)
    browser.shows("#verdict", "leaves it")
    browser.point(*carrot_box.centre).click_and_hold().move_by_offset(30, 30).release().perform()
    browser.shows("#verdict", "Your box")
    browser.select(carrot_box)

    name = "<img src=x onerror=alert(1)>"
    browser.one("a[href='#review']").click()
    browser.shows("#groups h2", "2 that look alike")
    browser.actions().send_keys("\ue015", name, "\n").perform()
    browser.shows("#queue-note", "1 flagged crop")
    browser.actions().send_keys("\ue015").perform()
    browser.one("#dismiss").click()
    browser.shows("#queue-note", "Nothing to review")
    browser.one("a[href='#watch']").click()
    browser.shows("#verdict", f"as {name}")

    browser.driver.close()
    browser.driver.switch_to.window(first)
    browser.shows("#taught h2", f"{name} 2 photos")
    browser.one("#taught .all").click()
    browser.type("#taught input", "../outside")
    browser.shows("#problem", "cannot hold")
    browser.type("#taught input", "carrot")
    browser.shows("#taught h2", "carrot 2 photos")
    browser.one("#taught .pictures button").click()
    browser.actions().double_click(browser.one("#taught .danger")).perform()
    browser.shows("#taught h2", "carrot 1 photo")
    assert not browser.one("#taught .danger").is_enabled()
    write_image(Path("turned.png"), rendered.image[can_box.slices])
    files = Path("crops/_unsorted/1.png").resolve(), Path("turned.png").resolve()
    browser.one("#files").send_keys("\n".join(map(str, files)))
    browser.type("#upload-name", "can")
    browser.shows("#undo", "Undo teaching 2 photos as can")
    assert sorted(p.parent.name for p in Path("lessons").glob("[!._]*/*")) == [
        "can",
        "can",
        "carrot",
    ]
    assert len(list(Path("crops/_unsorted").iterdir())) == 3 and not browser.script_errors()

    assert server.ask("api/state", Host=f"rebound.example:{server.port}")[0] == 403
    assert server.ask("api/upload?batch=a", b"", Content_Length="20000001")[0] == 413
    assert "not an image" in server.ask("api/upload?batch=a", b"words")[1]["error"]
    assert_another_site_gets_nothing(browser, server)


@pytest.mark.parametrize("width", [1366, 390])
def test_the_page_draws_a_region_and_gives_up_a_lost_ban(
    rendered, carrot_box, browser, stack, width
):
    write_bag(Path("bag"), [rendered.image, np.roll(rendered.image, 12, axis=1)])
    server = stack(Server("bag"))
    browser.driver.set_window_size(width, 1600)
    browser.script_errors()  # those of earlier pages
    browser.driver.get(server.link)
    browser.select(carrot_box)
    browser.shows("#verdict", "leaves it")
    assert "marked never" not in browser.one("#meaning").text
    browser.type("#name", "carrot")
    browser.shows("#verdict", "pick it up, as carrot")

    browser.one("#region").click()
    for corner in ((20, 20), (120, 20), (120, 120)):
        browser.point(*corner).click().perform()
    browser.one("#region").click()
    browser.shows("#said", "drawing the region")
    until(lambda: "pick it up" not in browser.one("#verdict").text)
    browser.one("#no-region").click()
    browser.shows("#verdict", "pick it up, as carrot")

    turned = np.rot90(rendered.image[carrot_box.grown(1.2).slices]) // 5 * 4
    write_image(Path("lessons/_unknown/a.png"), turned)
    until(lambda: "pick it up" not in browser.one("#verdict").text)
    Path("lessons/_unknown/a.png").unlink()
    browser.shows("#progress", "a.png is missing")
    browser.one("#give-up").click()
    until(lambda: not Lessons(Path("lessons")).content().faults)
    assert browser.driver.execute_script("return document.body.scrollWidth <= innerWidth")
    assert not browser.script_errors()
    browser.driver.set_window_size(1366, 850)


def assert_another_site_gets_nothing(browser, server):
    before = server.ask("api/state?index=1")[1]
    other = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=other.serve_forever, daemon=True).start()
    script = """
        const [api, shot, done] = arguments;
        const photo = await (await fetch("crops/_unsorted/0.png")).blob();
        const blindly = {method: "POST", mode: "no-cors", body: photo};
        await fetch(`${api}upload?batch=theirs`, blindly).catch(() => {});
        const picture = Object.assign(new Image(), {src: `${api}shots/${shot}`});
        const tries = await Promise.allSettled([fetch(`${api}library`), picture.decode()]);
        done(tries.map(({status}) => status));"""
    with other:
        browser.driver.get(f"http://127.0.0.1:{other.server_port}/")
        tries = browser.driver.execute_async_script(
            script, server.root + "api/", before["shot"]["id"]
        )
        other.shutdown()
    assert tries == ["rejected"] * 2 and server.ask("api/state")[1]["undo"] == before["undo"]


def test_on_any_other_address_the_token_is_needed(rendered, browser, stack):
    write_image(Path("table.png"), rendered.image)
    server = stack(Server("table.png", "--host", "127.0.0.2"))
    for path in ("", "api/state", "api/state?token=wrong", "api/shots/1"):
        assert server.ask(path)[0] == 401
    assert server.ask("api/undo", {"number": 1})[0] == 401
    browser.driver.get(server.link)
    browser.one("#boxes .box")
    assert "token" in server.link and "token" not in browser.driver.current_url
