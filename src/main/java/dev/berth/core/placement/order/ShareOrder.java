package dev.berth.core.placement.order;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.RoomTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Storm's node order: the best rack, then its best host, then that host's nodes. Siblings compete
 * by the workload's own pods, then by their shares of what they have free between them. A level is
 * sorted only as far as the search goes into it.
 */
public final class ShareOrder implements NodeOrder {
  /** The keys that siblings are sorted by, each larger first. */
  public enum Sort {
    OWN_AVERAGE_MINIMUM,
    OWN_AVERAGE,
    OWN_MINIMUM_AVERAGE,
    /** The fewest own pods first, also by zone, so that replicas survive a failure. */
    SPREAD
  }

  private record Sibling(
      Domain domain, int ownInZone, int own, double first, double second, int shares)
      implements Comparable<Sibling> {
    @Override
    public int compareTo(Sibling other) {
      int order = Integer.compare(other.ownInZone, ownInZone);
      order = order != 0 ? order : Integer.compare(other.own, own);
      order = order != 0 ? order : Double.compare(other.first, first);
      order = order != 0 ? order : Double.compare(other.second, second);
      order = order != 0 ? order : domain.name().compareTo(other.domain.name());
      return order != 0 ? order : domain.parent().name().compareTo(other.domain.parent().name());
    }
  }

  /**
   * How one level was decided, and the levels under it.
   *
   * @param winner null if the domain has no sibling
   * @param passedOver how many that came before it had no node for the pod
   */
  private record Contest(
      Domain chosen,
      @Nullable Sibling winner,
      @Nullable Sibling next,
      int passedOver,
      @Nullable Contest below) {}

  private final Sort sort;
  private final Resources request;
  private final Map<Domain, Integer> ownPods;
  private @Nullable Contest lastWon;

  public ShareOrder(Sort sort, Resources request, Map<Domain, Integer> ownPods) {
    this.sort = sort;
    this.request = request;
    this.ownPods = ownPods;
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    return walk(
        scope.racks(),
        () -> new Shares(scope.roomOfRacks(), scope.freeInRacks(), true),
        node -> scope.has(node) && usable.test(node));
  }

  private @Nullable Node walk(
      List<Domain> siblings, Supplier<Shares> measures, Predicate<Node> usable) {
    if (siblings.size() == 1) {
      Domain only = siblings.get(0);
      Node found = request.fitsIn(only.free()) ? enter(only, usable) : null;
      if (found != null) {
        won(only, null, null, 0);
      }
      return found;
    }
    Shares shares = measures.get();
    PriorityQueue<Sibling> best = shares.withRoom(true);
    for (int passedOver = 0; !best.isEmpty(); passedOver++) {
      if (passedOver == 1) {
        best = shares.withRoom(false);
        best.remove();
      }
      Sibling sibling = best.remove();
      Node found = enter(sibling.domain(), usable);
      if (found != null) {
        won(sibling.domain(), sibling, best.peek(), passedOver);
        return found;
      }
    }
    return null;
  }

  private @Nullable Node enter(Domain domain, Predicate<Node> usable) {
    if (domain instanceof Node node) {
      return usable.test(node) ? node : null;
    }
    return walk(
        domain.children(), () -> new Shares(roomUnder(domain), domain.free(), false), usable);
  }

  private static RoomTable roomUnder(Domain domain) {
    return domain.children().get(0) instanceof Node
        ? RoomTable.of(domain.children())
        : domain.roomOfHosts();
  }

  @Override
  public List<Node> sort(Scope scope) {
    Map<Domain, BitSet> hostsByRack = new HashMap<>(2 * scope.racks().size());
    for (Node node : scope.nodes()) {
      hostsByRack
          .computeIfAbsent(node.rack(), rack -> new BitSet())
          .set(node.rack().roomOfHosts().rowOf(node.host()));
    }
    List<Node> nodes = new ArrayList<>(scope.nodes().size());
    List<Sibling> hosts = new ArrayList<>();
    for (Domain rack : sorted(scope.roomOfRacks(), scope.freeInRacks(), true)) {
      Shares shares = new Shares(rack.roomOfHosts(), rack.free(), false);
      BitSet rows = requireNonNull(hostsByRack.get(rack));
      for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
        hosts.add(shares.measure(row));
      }
      Collections.sort(hosts);
      hosts.forEach(host -> addNodesOf(host.domain(), scope, nodes));
      hosts.clear();
    }
    return nodes;
  }

  private void addNodesOf(Domain host, Scope scope, List<Node> nodes) {
    if (host.children().size() == 1) {
      nodes.add((Node) host.children().get(0));
      return;
    }
    for (Domain child : sorted(roomUnder(host), host.free(), false)) {
      if (child instanceof Node node && scope.has(node)) {
        nodes.add(node);
      }
    }
  }

  private List<Domain> sorted(RoomTable room, Resources total, boolean racks) {
    return IntStream.range(0, room.size())
        .mapToObj(new Shares(room, total, racks)::measure)
        .sorted()
        .map(Sibling::domain)
        .toList();
  }

  /** A walk that has found its node returns through the node, its host and its rack in turn. */
  private void won(
      Domain chosen, @Nullable Sibling winner, @Nullable Sibling next, int passedOver) {
    lastWon =
        new Contest(chosen, winner, next, passedOver, chosen instanceof Node ? null : lastWon);
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    Contest host = lastWon == null ? null : lastWon.below();
    Contest last = host == null ? null : host.below();
    if (lastWon == null || host == null || last == null || !last.chosen().equals(node)) {
      return List.of();
    }
    return List.of(keyOf("rack", lastWon), keyOf("host", host), keyOf("node", last));
  }

  private DecidingKey keyOf(String level, Contest contest) {
    Sibling winner = contest.winner();
    Sibling next = contest.next();
    DecidingKey key;
    if (winner == null) {
      key = Choices.key(level, contest.chosen(), "there is no other to choose from");
    } else if (next == null) {
      key = Choices.key(level, contest.chosen(), "it is the only one that takes the pod");
    } else {
      key = decidingKey(level, winner, next);
    }
    return key.after(contest.passedOver());
  }

  private DecidingKey decidingKey(String level, Sibling winner, Sibling next) {
    boolean minimumFirst = sort == Sort.OWN_MINIMUM_AVERAGE;
    Criterion criterion = Criterion.NAME;
    ToDoubleFunction<Sibling> value = sibling -> 0;
    if (winner.ownInZone() != next.ownInZone()) {
      criterion = Criterion.FEWEST_OWN_IN_ZONE;
      value = sibling -> -sibling.ownInZone();
    } else if (winner.own() != next.own()) {
      criterion = sort == Sort.SPREAD ? Criterion.FEWEST_OWN : Criterion.MOST_OWN;
      value = sibling -> Math.abs(sibling.own());
    } else if (winner.first() != next.first()) {
      criterion = minimumFirst ? Criterion.MINIMUM_SHARE : Criterion.AVERAGE_SHARE;
      value = Sibling::first;
    } else if (winner.second() != next.second()) {
      criterion = minimumFirst ? Criterion.AVERAGE_SHARE : Criterion.MINIMUM_SHARE;
      value = Sibling::second;
    }
    double shares = criterion == Criterion.AVERAGE_SHARE ? Math.max(1, winner.shares()) : 1;
    return criterion.decided(
        level,
        winner.domain(),
        value.applyAsDouble(winner) / shares,
        next.domain(),
        value.applyAsDouble(next) / shares);
  }

  /** Measures the siblings in one table, which have {@code total} free between them. */
  private final class Shares {
    private final RoomTable room;
    private final boolean rack;
    private final long[][] columns;
    private final double[] divisors;
    private final int[] ownByRow;

    Shares(RoomTable room, Resources total, boolean rack) {
      this.room = room;
      this.rack = rack;
      ownByRow = room.byRow(ownPods);
      List<String> resources = new ArrayList<>(total.names());
      resources.removeIf(
          name ->
              !name.equals(Resources.CPU)
                  && !name.equals(Resources.MEMORY)
                  && !Resources.isExtended(name));
      columns = new long[resources.size()][];
      divisors = new double[resources.size()];
      for (int i = 0; i < divisors.length; i++) {
        String resource = resources.get(i);
        columns[i] = room.column(resource);
        // A pod should stay away from a rare resource that it has no use for.
        boolean avoided =
            sort != Sort.OWN_MINIMUM_AVERAGE
                && Resources.isExtended(resource)
                && request.get(resource) == 0;
        divisors[i] = (double) (avoided ? -total.get(resource) : total.get(resource));
      }
    }

    /** The first that is tried mostly takes the pod, so the best two are worth finding alone. */
    PriorityQueue<Sibling> withRoom(boolean bestTwo) {
      List<Sibling> found = new ArrayList<>();
      Need need = new Need(request).in(room);
      Sibling bar = null;
      for (int row = 0; row < room.size(); row++) {
        Sibling sibling = need.fitsIn(row) ? measure(row, bar) : null;
        if (sibling != null && (bar == null || sibling.compareTo(bar) < 0)) {
          found.add(sibling);
          if (bestTwo && found.size() > 1) {
            Collections.sort(found);
            found.subList(2, found.size()).clear();
            bar = found.get(1);
          }
        }
      }
      return new PriorityQueue<>(found);
    }

    Sibling measure(int row) {
      return requireNonNull(measure(row, null));
    }

    /** Null if it is plainly behind {@code bar}. */
    private @Nullable Sibling measure(int row, @Nullable Sibling bar) {
      double sum = 0;
      double minimum = 1;
      for (int i = 0; i < divisors.length; i++) {
        // Adding zero turns -0.0, which would sort apart, into 0.0.
        double share = (double) columns[i][row] / divisors[i] + 0.0;
        sum += share;
        minimum = share < minimum ? share : minimum;
      }
      // Siblings have the same number of shares, so their sums order as their averages do.
      double first = sort == Sort.OWN_MINIMUM_AVERAGE ? minimum : sum;
      Domain domain = room.domain(row);
      int own = sort == Sort.SPREAD ? -ownByRow[row] : ownByRow[row];
      int ownInZone = sort == Sort.SPREAD && rack ? -ownPods.getOrDefault(domain.parent(), 0) : 0;
      if (bar != null && ownInZone == bar.ownInZone() && own == bar.own() && first < bar.first()) {
        return null;
      }
      double second =
          switch (sort) {
            case OWN_AVERAGE_MINIMUM, SPREAD -> minimum;
            case OWN_AVERAGE -> 0;
            case OWN_MINIMUM_AVERAGE -> sum;
          };
      return new Sibling(domain, ownInZone, own, first, second, divisors.length);
    }
  }
}
