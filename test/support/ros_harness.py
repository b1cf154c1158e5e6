"""Runs real nodes in the test's own process, and talks to them over DDS."""

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Header

from uq_perception.ros.runtime import spin_until


class Harness:
    def __init__(self, executor):
        self.executor, self.node = executor, Node("test")
        executor.add_node(self.node)

    def start(self, kind, arguments=None, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = kind(cli_args=arguments, parameter_overrides=overrides)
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

    def result(self, future):
        self.wait(future.done)
        return future.result()

    def set(self, node, **parameters):
        return node.set_parameters([Parameter(k, value=v) for k, v in parameters.items()])[0]

    def diagnosed(self, text, exactly=False):
        """The first status from now on whose message holds `text`."""
        heard = self.listen(DiagnosticArray, "/diagnostics")
        matches = text.__eq__ if exactly else lambda message: text in message
        return self.wait(lambda: [m.status[0] for m in heard if matches(m.status[0].message)])[0]

    @staticmethod
    def facts(status):
        return {fact.key: fact.value for fact in status.values}
