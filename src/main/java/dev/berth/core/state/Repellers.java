package dev.berth.core.state;

import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Requirement;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The anti-affinity terms of the pods that are bound or held, by what each could select. */
final class Repellers {
  private static final String ANY = "";

  /** A term is listed under a label that every pod that it selects has, if there is one. */
  private record Shelf(String namespace, String key, String value) {}

  private final Map<Shelf, Map<PeerTerm, Set<Pod>>> shelves = new HashMap<>();

  void book(Pod pod, int sign) {
    for (PeerTerm term : pod.constraints().antiAffinity()) {
      for (Shelf shelf : shelvesOf(term)) {
        Map<PeerTerm, Set<Pod>> terms =
            shelves.computeIfAbsent(shelf, unused -> new LinkedHashMap<>());
        if (sign > 0) {
          terms.computeIfAbsent(term, unused -> new LinkedHashSet<>()).add(pod);
        } else {
          terms.computeIfPresent(
              term, (unused, pods) -> pods.remove(pod) && pods.isEmpty() ? null : pods);
        }
        if (terms.isEmpty()) {
          shelves.remove(shelf);
        }
      }
    }
  }

  /** The terms that may select the pod, each with the pods that carry it. */
  List<Map.Entry<PeerTerm, Set<Pod>>> around(Pod pod) {
    if (shelves.isEmpty()) {
      return List.of();
    }
    List<Map.Entry<PeerTerm, Set<Pod>>> found = new ArrayList<>();
    Consumer<Shelf> take = shelf -> found.addAll(shelves.getOrDefault(shelf, Map.of()).entrySet());
    for (String namespace : List.of(pod.ref().namespace(), ANY)) {
      take.accept(new Shelf(namespace, ANY, ANY));
      pod.info()
          .labels()
          .forEach(
              (key, value) -> {
                take.accept(new Shelf(namespace, key, ANY));
                if (!value.equals(ANY)) {
                  take.accept(new Shelf(namespace, key, value));
                }
              });
    }
    return found;
  }

  private static List<Shelf> shelvesOf(PeerTerm term) {
    Requirement needed =
        term.pods().labels().requirements().stream()
            .filter(
                it ->
                    it.operator() == Requirement.Operator.IN
                        || it.operator() == Requirement.Operator.EXISTS)
            .findFirst()
            .orElse(null);
    String key = needed == null ? ANY : needed.key();
    String value = needed == null || needed.values().size() != 1 ? ANY : needed.values().get(0);
    List<String> namespaces =
        term.pods().namespaceLabels().equals(LabelSelector.NOTHING)
            ? term.pods().namespaces()
            : List.of(ANY);
    return namespaces.stream().map(namespace -> new Shelf(namespace, key, value)).toList();
  }
}
