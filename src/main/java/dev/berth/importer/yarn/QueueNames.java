package dev.berth.importer.yarn;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.berth.importer.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What each of YARN's queues is called in Berth: its own name, or its path where names clash. */
final class QueueNames {
  private final Names names = new Names();
  private final Map<YarnQueue, String> given = new HashMap<>();
  private final Map<String, List<YarnQueue>> byReference = new HashMap<>();

  QueueNames(YarnQueue root) {
    List<YarnQueue> queues = root.subtree().stream().filter(queue -> !queue.isRoot()).toList();
    for (YarnQueue queue : queues) {
      // YARN takes a path, a name, or a name behind its parent's.
      List.of(queue.path, queue.name, requireNonNull(queue.parent).name + "." + queue.name).stream()
          .distinct()
          .forEach(text -> byReference.computeIfAbsent(text, k -> new ArrayList<>()).add(queue));
    }
    // Every namespace reaches Berth's default, so only a leaf open to all may become it.
    find("root.default")
        .or(() -> find(Names.DEFAULT))
        .filter(queue -> queue.isLeaf() && queue.acl.everyone())
        .ifPresent(queue -> given.put(queue, Names.DEFAULT));
    Map<String, Long> uses =
        queues.stream().collect(groupingBy(queue -> Names.legal(queue.name), counting()));
    for (YarnQueue queue : queues) {
      String own = Names.legal(queue.name);
      if (uses.getOrDefault(own, 0L) == 1 && !own.equals(Names.DEFAULT)) {
        given.put(queue, names.claim(own));
      }
    }
    for (YarnQueue queue : queues) {
      String path = queue.path.substring("root.".length());
      given.computeIfAbsent(
          queue, k -> names.claim(Names.legal(path).equals(Names.DEFAULT) ? queue.path : path));
    }
  }

  String of(YarnQueue queue) {
    return requireNonNull(given.get(queue));
  }

  boolean hasDefault() {
    return given.containsValue(Names.DEFAULT);
  }

  /** A name for a queue that YARN did not have. */
  String claim(String wanted) {
    return names.claim(wanted);
  }

  /** The one queue that a mapping means by this. */
  Optional<YarnQueue> find(String reference) {
    List<YarnQueue> found = byReference.getOrDefault(reference, List.of());
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }
}
