"""Runs real nodes in the test's own process, and talks to them over DDS."""

from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Header

from uq_perception.ros.runtime import spin_until


class Harness:
    def __init__(self, executor):
        self.executor, self.node = executor, Node("test")
        executor.add_node(self.node)

    def start(self, kind, **parameters):
        node = kind(parameter_overrides=[Parameter(k, value=v) for k, v in parameters.items()])
        self.executor.add_node(node)
        return node

    def wait(self, condition, timeout=20):
        assert spin_until(self.executor, condition, timeout), "timed out"
        return condition()

    def pause(self, seconds):
        spin_until(self.executor, lambda: False, seconds)

    def listen(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 100)
        self.wait(lambda: self.node.count_publishers(topic))
        self.pause(0.1)
        return heard

    def speak(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait(publisher.get_subscription_count)
        self.pause(0.1)
        return publisher

    def header(self):
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")

    def ask(self, publisher, message, heard):
        """The answer that carries the message's header."""
        publisher.publish(message)
        return self.wait(lambda: [m for m in heard if m.header == message.header])[-1]
