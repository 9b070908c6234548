package dev.berth.core.state;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds pods by namespace, by selector and by their anti-affinity, without reading all pods. */
public final class PodIndex {
  private static final int SELECTORS_KEPT = 256;

  private static final int COUNTS_KEPT = 256;

  private final Map<String, Set<Pod>> byNamespace = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> namespaceLabels = new HashMap<>();
  // Built on first use and kept up to date, with the least recently used first.
  private final Map<Constraints.PodSelector, Set<Pod>> bySelector =
      new LinkedHashMap<>(16, 0.75f, true);
  // Selectors match them, but no namespace lists them.
  private final Set<Pod> placeholders = new LinkedHashSet<>();
  private final Repellers repellers = new Repellers();
  private final Map<Constraints, Set<Pod>> heldByRules = new LinkedHashMap<>();

  private final Map<Object, DomainCounts> counts = new HashMap<>();
  private final Work work;

  MaintenanceRule maintenance = MaintenanceRule.STRICT;

  PodIndex(Work work) {
    this.work = work;
  }

  public Work work() {
    return work;
  }

  /** What tells pods apart for the nodes that are due for maintenance. */
  public @Nullable Object maintenanceLikenessOf(Pod pod) {
    return maintenance.likenessOf(pod);
  }

  /** Counts that follow every trial, so that a gang's pods need not each count afresh. */
  public DomainCounts counts(Object key, Supplier<DomainCounts> fresh) {
    DomainCounts known = counts.get(key);
    if (known == null) {
      if (counts.size() == COUNTS_KEPT) {
        dropCounts();
      }
      known = fresh.get();
      counts.put(key, known);
    }
    return known;
  }

  /** Each of them slows every change down, so they are kept for one unit's search at most. */
  public void dropCounts() {
    counts.clear();
  }

  public Set<String> namespaces() {
    return byNamespace.keySet();
  }

  public Map<String, String> labelsOf(String namespace) {
    return namespaceLabels.getOrDefault(namespace, Map.of());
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
              .filter(
                  pod -> {
                    work.add(selector.size());
                    return selector.labels().matches(pod.info().labels());
                  })
              .collect(Collectors.toCollection(LinkedHashSet::new));
      placeholders.stream().filter(pod -> matches(selector, pod)).forEach(pods::add);
      bySelector.put(selector, pods);
      if (bySelector.size() > SELECTORS_KEPT) {
        bySelector.remove(bySelector.keySet().iterator().next());
      }
    }
    return pods;
  }

  public boolean matches(Constraints.PodSelector selector, Pod pod) {
    work.add(2);
    return covers(selector, pod.ref().namespace())
        && selector.labels().matches(pod.info().labels());
  }

  /** The anti-affinity terms that select this pod, each with the placed pods that carry it. */
  public List<Map.Entry<Constraints.PeerTerm, Set<Pod>>> repelling(Pod pod) {
    List<Map.Entry<Constraints.PeerTerm, Set<Pod>>> terms = repellers.around(pod);
    return terms.isEmpty()
        ? terms
        : terms.stream().filter(entry -> matches(entry.getKey().pods(), pod)).toList();
  }

  /**
   * The pods that have a hold and a hard spread or a required affinity, with like ones together.
   */
  public Map<Constraints, Set<Pod>> heldByRules() {
    return heldByRules;
  }

  /** For a pod that is bound or held. */
  void book(Pod pod, int sign) {
    if (!counts.isEmpty()) {
      counts.values().forEach(each -> each.book(pod, sign));
    }
    Constraints rules = pod.constraints();
    work.add(4L * rules.antiAffinity().size());
    repellers.book(pod, sign);
    if (pod.isBound() || (rules.spread().isEmpty() && rules.affinity().isEmpty())) {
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
      dropCounts();
      bySelector.keySet().removeIf(PodIndex::selectsNamespacesByLabel);
    }
    return changed;
  }

  void add(Pod pod) {
    if (pod.isPlaceholder()) {
      placeholders.add(pod);
    } else {
      byNamespace
          .computeIfAbsent(pod.ref().namespace(), namespace -> new LinkedHashSet<>())
          .add(pod);
    }
    bySelector.forEach(
        (selector, pods) -> {
          if (matches(selector, pod)) {
            pods.add(pod);
          }
        });
    dropCounts();
  }

  void remove(Pod pod) {
    placeholders.remove(pod);
    removeFrom(byNamespace, pod.ref().namespace(), pod);
    bySelector.values().forEach(pods -> pods.remove(pod));
    dropCounts();
  }

  private static <K> void removeFrom(Map<K, Set<Pod>> index, K key, Pod pod) {
    index.computeIfPresent(key, (unused, pods) -> pods.remove(pod) && pods.isEmpty() ? null : pods);
  }

  private boolean covers(Constraints.PodSelector selector, String namespace) {
    return selector.namespaces().contains(namespace)
        || selector.namespaceLabels().matches(namespaceLabels.getOrDefault(namespace, Map.of()));
  }

  private static boolean selectsNamespacesByLabel(Constraints.PodSelector selector) {
    return !selector.namespaceLabels().equals(LabelSelector.NOTHING);
  }
}
