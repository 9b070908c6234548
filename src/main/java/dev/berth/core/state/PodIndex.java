package dev.berth.core.state;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.LabelSelector;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds pods by namespace, by selector and by their anti-affinity, without reading all pods. */
public final class PodIndex {
  private static final int SELECTORS_KEPT = 256;
  private static final String ANY_NAMESPACE = "*";

  private final Map<String, Set<Pod>> byNamespace = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> namespaceLabels = new HashMap<>();
  // Built on first use and kept up to date, with the least recently used first.
  private final Map<Constraints.PodSelector, Set<Pod>> bySelector =
      new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, Map<Constraints.PeerTerm, Set<Pod>>> repellers = new HashMap<>();
  private final Map<Constraints, Set<Pod>> heldByRules = new LinkedHashMap<>();

  public Set<String> namespaces() {
    return byNamespace.keySet();
  }

  public Set<Pod> inNamespace(String namespace) {
    return byNamespace.getOrDefault(namespace, Set.of());
  }

  public Set<Pod> matching(Constraints.PodSelector selector) {
    Set<Pod> pods = bySelector.get(selector);
    if (pods == null) {
      pods =
          byNamespace.keySet().stream()
              .filter(namespace -> covers(selector, namespace))
              .flatMap(namespace -> inNamespace(namespace).stream())
              .filter(pod -> selector.labels().matches(pod.info.labels()))
              .collect(Collectors.toCollection(LinkedHashSet::new));
      bySelector.put(selector, pods);
      if (bySelector.size() > SELECTORS_KEPT) {
        bySelector.remove(bySelector.keySet().iterator().next());
      }
    }
    return pods;
  }

  public boolean matches(Constraints.PodSelector selector, Pod pod) {
    return covers(selector, pod.ref().namespace()) && selector.labels().matches(pod.info.labels());
  }

  /** The anti-affinity terms that select this pod, each with the pods that carry it. */
  public List<Map.Entry<Constraints.PeerTerm, Set<Pod>>> repelling(Pod pod) {
    if (repellers.isEmpty()) {
      return List.of();
    }
    return Stream.of(pod.ref().namespace(), ANY_NAMESPACE)
        .flatMap(namespace -> repellers.getOrDefault(namespace, Map.of()).entrySet().stream())
        .filter(entry -> matches(entry.getKey().pods(), pod))
        .toList();
  }

  /**
   * The pods that have a hold and a hard spread or a required affinity, with like ones together.
   */
  public Map<Constraints, Set<Pod>> heldByRules() {
    return heldByRules;
  }

  void bookHold(Pod pod, int sign) {
    Constraints rules = pod.constraints();
    if (rules.spread().isEmpty() && rules.affinity().isEmpty()) {
      return;
    }
    if (sign > 0) {
      heldByRules.computeIfAbsent(rules, unused -> new LinkedHashSet<>()).add(pod);
    } else {
      removeFrom(heldByRules, rules, pod);
    }
  }

  /** Returns whether the labels changed. */
  boolean labelNamespace(String namespace, Map<String, String> labels) {
    Map<String, String> before =
        labels.isEmpty()
            ? namespaceLabels.remove(namespace)
            : namespaceLabels.put(namespace, labels);
    boolean changed = !labels.equals(before == null ? Map.of() : before);
    if (changed) {
      bySelector.keySet().removeIf(PodIndex::selectsNamespacesByLabel);
    }
    return changed;
  }

  void add(Pod pod) {
    byNamespace.computeIfAbsent(pod.ref().namespace(), namespace -> new LinkedHashSet<>()).add(pod);
    bySelector.forEach(
        (selector, pods) -> {
          if (matches(selector, pod)) {
            pods.add(pod);
          }
        });
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      for (String namespace : reach(term)) {
        repellers
            .computeIfAbsent(namespace, unused -> new LinkedHashMap<>())
            .computeIfAbsent(term, unused -> new LinkedHashSet<>())
            .add(pod);
      }
    }
  }

  void remove(Pod pod) {
    removeFrom(byNamespace, pod.ref().namespace(), pod);
    bySelector.values().forEach(pods -> pods.remove(pod));
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      for (String namespace : reach(term)) {
        repellers.computeIfPresent(
            namespace,
            (unused, terms) -> {
              removeFrom(terms, term, pod);
              return terms.isEmpty() ? null : terms;
            });
      }
    }
  }

  private static <K> void removeFrom(Map<K, Set<Pod>> index, K key, Pod pod) {
    index.computeIfPresent(key, (unused, pods) -> pods.remove(pod) && pods.isEmpty() ? null : pods);
  }

  private boolean covers(Constraints.PodSelector selector, String namespace) {
    return selector.namespaces().contains(namespace)
        || selector.namespaceLabels().matches(namespaceLabels.getOrDefault(namespace, Map.of()));
  }

  private static List<String> reach(Constraints.PeerTerm term) {
    return selectsNamespacesByLabel(term.pods())
        ? List.of(ANY_NAMESPACE)
        : term.pods().namespaces();
  }

  private static boolean selectsNamespacesByLabel(Constraints.PodSelector selector) {
    return !selector.namespaceLabels().equals(LabelSelector.NOTHING);
  }
}
