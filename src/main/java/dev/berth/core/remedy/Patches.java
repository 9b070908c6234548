package dev.berth.core.remedy;

import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Edits of Queues and of the policy, each with its command. */
record Patches(Wait of) {
  /** Sets the field at the dotted {@code path} of the spec to a JSON value. */
  Change ofQueue(
      String text, String queue, String path, String value, UnaryOperator<QueueSpec> edit) {
    String spec = Kubectl.nested(value, path.split("[.]", -1));
    return new Change(
        text,
        of.edits().isDeclared(queue)
            ? Kubectl.merge(Kubectl.QUEUE, queue, spec)
            : Kubectl.create("Queue", queue, spec),
        edits -> edits.editQueue(queue, edit));
  }

  /** For what is in a list, which a merge would replace. */
  static Change inList(
      String text, String queue, String pointer, String value, UnaryOperator<QueueSpec> edit) {
    return new Change(
        text,
        Kubectl.of(
            Stream.concat(
                Stream.of("patch", Kubectl.QUEUE, queue), Kubectl.adding(pointer, value).stream())),
        edits -> edits.editQueue(queue, edit));
  }

  Change ofPolicy(String text, String path, String value, UnaryOperator<Policy> edit) {
    String spec = Kubectl.nested(value, path.split("[.]", -1));
    // With nothing but defaults there may be no object to patch.
    return new Change(
        text,
        of.state().policy().equals(Policy.DEFAULT)
            ? Kubectl.create("SchedulingPolicy", "default", spec)
            : Kubectl.merge("schedulingpolicy.berth.dev", "default", spec),
        edits -> edits.editPolicy(edit));
  }
}
