package dev.berth.core.placement;

import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.NodeOrder;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Narrows a scope that holds a gang to the fewest domains that still do, from the widest level
 * down. Domains that the workload is already in cost nothing. Once the trials' work is used up, it
 * settles for the roomiest domains.
 */
final class FewestDomains {
  /** Of sets of domains that are equally few, so many are compared by the levels below. */
  static final int TIES_COMPARED = 12;

  /**
   * @param counts how many new domains it has at each level, widest first
   */
  record Narrowed(Scope scope, List<Integer> counts) {
    static final Comparator<Narrowed> FEWEST_FIRST =
        Comparator.comparing(
            narrowed -> narrowed.counts.stream().mapToInt(count -> count).toArray(),
            Arrays::compare);
  }

  /** The nodes of a scope that lie in one domain, and at most how many of the pods they take. */
  private record Part(List<Node> nodes, int takes) {}

  private final GangTrials trials;
  private final NodeOrder order;
  private final Workload workload;

  FewestDomains(GangTrials trials, NodeOrder order, Workload workload) {
    this.trials = trials;
    this.order = order;
    this.workload = workload;
  }

  /** The scope must hold the gang, and so will the result. */
  Narrowed narrow(Scope scope, List<Level> widestFirst) {
    if (widestFirst.isEmpty()) {
      return new Narrowed(scope, List.of());
    }
    List<Level> below = widestFirst.subList(1, widestFirst.size());
    Sets sets = new Sets(scope, widestFirst.get(0), below.isEmpty());
    List<Scope> ties = sets.fewest();
    Narrowed best = narrow(ties.get(0), below);
    for (int i = 1; i < ties.size() && trials.hasWorkLeft(); i++) {
      Narrowed other = narrow(ties.get(i), below);
      best = Narrowed.FEWEST_FIRST.compare(other, best) < 0 ? other : best;
    }
    return new Narrowed(
        best.scope(), Stream.concat(Stream.of(sets.size), best.counts().stream()).toList());
  }

  /** The sets of one level's domains. */
  private final class Sets {
    private final Scope whole;
    private final boolean isLastLevel;
    private final List<Node> home = new ArrayList<>();
    private final List<Part> roomiestFirst = new ArrayList<>();
    private final int missingAtHome;
    private int size;

    Sets(Scope scope, Level level, boolean isLastLevel) {
      whole = scope;
      this.isLastLevel = isLastLevel;
      Map<Domain, List<Node>> byDomain = new LinkedHashMap<>();
      for (Node node : order.sort(scope)) {
        byDomain.computeIfAbsent(level.domainOf(node), unused -> new ArrayList<>()).add(node);
      }
      workload.nodes().stream()
          .map(level::domainOf)
          .distinct()
          .filter(byDomain::containsKey)
          .forEach(domain -> home.addAll(byDomain.remove(domain)));
      byDomain.values().stream()
          .map(nodes -> new Part(nodes, trials.mostIn(Scope.of(nodes))))
          .filter(part -> part.takes() > 0)
          .sorted(Comparator.comparingInt(part -> -part.takes()))
          .forEach(roomiestFirst::add);
      missingAtHome = trials.podCount() - trials.mostIn(Scope.of(home));
    }

    /** At least one scope, each of {@link #size} new domains. */
    List<Scope> fewest() {
      size = roomiestThatHold();
      List<Scope> fewest =
          List.of(size == roomiestFirst.size() ? whole : scopeOf(roomiestFirst.subList(0, size)));
      // Pods that differ may fit in fewer domains that are not the roomiest.
      while (size > 0) {
        List<Scope> fewer = setsOf(size - 1);
        if (fewer.isEmpty()) {
          break;
        }
        fewest = fewer;
        size--;
      }
      List<Scope> ties = size == 0 || size == roomiestFirst.size() ? List.of() : setsOf(size);
      return ties.isEmpty() ? fewest : ties;
    }

    private int roomiestThatHold() {
      int least = 0;
      for (int missing = missingAtHome; missing > 0 && least < roomiestFirst.size(); least++) {
        missing -= roomiestFirst.get(least).takes();
      }
      int most = roomiestFirst.size();
      for (int count = least; least < most && !trials.isOverdue(); count = (least + most) / 2) {
        if (trials.holds(scopeOf(roomiestFirst.subList(0, count)))) {
          most = count;
        } else {
          least = count + 1;
        }
      }
      return most;
    }

    private List<Scope> setsOf(int count) {
      List<Scope> found = new ArrayList<>();
      extend(new ArrayList<>(), 0, count, missingAtHome, found);
      return found;
    }

    /** Tries each way to add {@code more} parts, from the index {@code from} on. */
    private void extend(List<Part> chosen, int from, int more, int missing, List<Scope> found) {
      if (more == 0) {
        Scope scope = scopeOf(chosen);
        if (missing <= 0 && trials.holds(scope)) {
          found.add(scope);
        }
        return;
      }
      for (int next : promising(from, more, missing)) {
        if (found.size() >= (isLastLevel ? 1 : TIES_COMPARED) || !trials.hasWorkLeft()) {
          return;
        }
        Part part = roomiestFirst.get(next);
        chosen.add(part);
        extend(chosen, next + 1, more - 1, missing - part.takes(), found);
        chosen.remove(chosen.size() - 1);
      }
    }

    /** The indexes of the parts that, with the roomiest after them, may take what is missing. */
    private List<Integer> promising(int from, int more, int missing) {
      List<Integer> indexes = new ArrayList<>();
      for (int next = from;
          next + more <= roomiestFirst.size()
              && roomiestFirst.subList(next, next + more).stream().mapToInt(Part::takes).sum()
                  >= missing;
          next++) {
        indexes.add(next);
      }
      if (more == 1 && isLastLevel && trials.countingSuffices()) {
        // The remainder goes where it just fits, which leaves roomy domains to the next gang.
        indexes.sort(Comparator.comparingInt(index -> roomiestFirst.get(index).takes()));
      }
      return indexes;
    }

    private Scope scopeOf(List<Part> parts) {
      List<Node> nodes = new ArrayList<>(home);
      parts.forEach(part -> nodes.addAll(part.nodes()));
      return Scope.of(nodes);
    }
  }
}
