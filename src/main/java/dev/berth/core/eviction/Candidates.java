package dev.berth.core.eviction;

import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The units that an asker could take and the nodes that they are on: holds first, then running
 * units from the lowest rank up. The rank is read only as far as a search gets.
 */
final class Candidates {
  /** A node, with the rank of the lowest running candidate on it; UNRANKED if a hold is first. */
  record Site(Node node, int lowestRank) {}

  private final Eligibility rules;
  private final Work work;
  private final List<Unit> ranked;
  private final int askerRank;
  private final List<Unit> units = new ArrayList<>();
  private final List<Site> sites = new ArrayList<>();
  private final Set<Node> seen = new HashSet<>();
  private int unread;

  Candidates(Ask ask, Limits limits, Eligibility rules) {
    this.rules = rules;
    work = ask.state().work();
    Set<Unit> among = limits.among();
    ranked =
        among == null
            ? ask.ranking().units()
            : among.stream().sorted(Comparator.comparingInt(Unit::rank)).toList();
    askerRank = ask.unit().rank();
    boolean anyOverrun = !ask.overruns().isEmpty();
    unread = !anyOverrun && ask.ranking().rulesOutVictimsFor(ask.unit()) ? -1 : ranked.size() - 1;
    ask.holders().stream()
        .filter(unit -> !unit.isGone() && !unit.anyPod(Pod::isBound) && rules.mayOvertake(unit))
        .sorted(Comparator.comparingInt(Unit::rank).reversed())
        .forEach(unit -> add(unit, Unit.UNRANKED));
  }

  @Nullable Unit unit(int index) {
    return readUntil(units, index);
  }

  @Nullable Site site(int index) {
    return readUntil(sites, index);
  }

  private <T> @Nullable T readUntil(List<T> list, int index) {
    while (list.size() <= index && unread >= 0 && ranked.get(unread).rank() > askerRank) {
      work.spend(2);
      Unit unit = ranked.get(unread--);
      if (unit.anyPod(Pod::isBound) && rules.isCandidate(unit)) {
        add(unit, unit.rank());
      }
    }
    return index < list.size() ? list.get(index) : null;
  }

  private void add(Unit unit, int rank) {
    units.add(unit);
    for (Pod pod : unit.pods()) {
      Node node = pod.node();
      if (node != null && node.isKnown() && seen.add(node)) {
        sites.add(new Site(node, rank));
      }
    }
  }
}
