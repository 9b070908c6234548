package dev.berth.kube.config;

import static java.util.Objects.requireNonNull;

import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.TreeVerdict;
import dev.berth.kube.resources.QueueResource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The Queues as the watch shows them, and the verdict on them all. For one thread at a time. */
final class DeclaredQueues {
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> seen = new HashMap<>();
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> judged = new HashMap<>();
  private final Set<String> touched = new HashSet<>();
  private boolean specsChanged;

  /** Takes a Queue, or null for one that is gone. */
  void put(String name, @Nullable Declared<QueueResource.Spec, QueueSpec> queue) {
    var before = queue == null ? seen.remove(name) : seen.put(name, queue);
    specsChanged |=
        before == null
            || queue == null
            || !before.uid().equals(queue.uid())
            || !Objects.equals(before.problem(), queue.problem())
            || !Objects.equals(before.inForce(), queue.inForce());
    touched.add(name);
  }

  /**
   * Returns what differs since the last call, with null for a Queue that is gone. Never call it on
   * part of a list: a spec that is invalid only beside an unseen one would come into force.
   */
  Map<String, @Nullable Declared<QueueResource.Spec, QueueSpec>> judge() {
    Map<String, @Nullable Declared<QueueResource.Spec, QueueSpec>> changes = new TreeMap<>();
    if (specsChanged) {
      judgeTheTree(changes);
    } else {
      for (String name : touched) {
        var verdict = requireNonNull(judged.get(name));
        changes.put(
            name, requireNonNull(seen.get(name)).judged(verdict.inForce(), verdict.problem()));
      }
    }
    changes.forEach((name, queue) -> judged.compute(name, (unused, former) -> queue));
    touched.clear();
    specsChanged = false;
    return changes;
  }

  private void judgeTheTree(
      Map<String, @Nullable Declared<QueueResource.Spec, QueueSpec>> changes) {
    Map<String, QueueSpec> wanted = new HashMap<>();
    Map<String, QueueSpec> applied = new HashMap<>();
    seen.forEach(
        (name, queue) -> {
          var last = queue.lastApplied(judged.get(name));
          wanted.compute(name, (unused, none) -> queue.following(judged.get(name)).value());
          applied.compute(name, (unused, none) -> last == null ? null : last.value());
        });
    TreeVerdict verdict = TreeVerdict.of(wanted, applied, seen.keySet());
    touched.stream().filter(name -> !seen.containsKey(name)).forEach(it -> changes.put(it, null));
    seen.forEach(
        (name, queue) -> {
          var earlier = judged.get(name);
          boolean accepted =
              queue.problem() == null && Objects.equals(queue.value(), verdict.inForce().get(name));
          var now =
              queue.judged(
                  accepted ? queue.inForce() : queue.lastApplied(earlier),
                  queue.problem() != null ? queue.problem() : verdict.problems().get(name));
          if (!now.equals(earlier)) {
            changes.put(name, now);
          }
        });
  }
}
