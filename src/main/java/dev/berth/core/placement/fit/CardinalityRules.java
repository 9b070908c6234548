package dev.berth.core.placement.fit;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.keys.Cardinality.Count;
import dev.berth.core.model.keys.Cardinality.Term;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where the cardinality rules of a workload let one of its pods go. A unit is judged as a whole:
 * members that are still to come may yet meet a lower bound, so only the test of the last member is
 * exact, and the order of the members does not matter. It is a snapshot.
 */
public final class CardinalityRules {
  /** What another pod of the workload is to the one being placed. */
  public enum Role {
    /** Placed as part of the same unit. */
    MEMBER,
    TO_COME,
    BOUND,
    /** Held for another unit. It may never start, so nobody else may rely on it. */
    HELD,
    /** It may yet be spared, so it counts against upper bounds. */
    VICTIM
  }

  /** Only a pod that is to come has no node. */
  public record Peer(Pod pod, @Nullable Node node, Role role) {}

  /** A rule as it applies on a node. */
  private record Claim(Cardinality rule, Node node, boolean isMember) {}

  /** The pods that one count includes in one domain. */
  private static final class Place {
    private final int[] byRole = new int[ROLES];
    private int present;
    // Other pods' claims that this pod's joining may change.
    private final List<Claim> touchy = new ArrayList<>();

    @SuppressWarnings("EnumOrdinal") // The index never leaves this object.
    void add(Role role) {
      byRole[role.ordinal()]++;
      present++;
    }

    @SuppressWarnings("EnumOrdinal")
    int pods(Role role) {
      return byRole[role.ordinal()];
    }
  }

  /** The pods that one count includes. */
  private static final class Tally {
    private final Count count;
    private final Map<Object, Place> places = new HashMap<>();
    private int toCome;

    Tally(Count count) {
      this.count = count;
    }

    @Nullable Place placeOf(Node node) {
      Object domain = domainOf(node, count.level());
      return domain == null ? null : places.computeIfAbsent(domain, unused -> new Place());
    }

    void add(Peer peer) {
      if (!count.includes(peer.pod().info().labels())) {
        return;
      }
      if (peer.node() == null) {
        toCome++;
        return;
      }
      Place place = placeOf(peer.node());
      if (place != null) {
        place.add(peer.role());
      }
    }
  }

  private static final int ROLES = Role.values().length;

  private final Pod pod;
  private final boolean expectsOthers;
  private final List<Lookahead> lookaheads;
  private final Map<Count, Tally> tallies = new LinkedHashMap<>();
  private final Map<Term, Tally> byTerm = new HashMap<>();

  // Other pods' claims that fail unless this pod joins them.
  private final List<Claim> needy = new ArrayList<>();

  /** With {@code expectsOthers}, pods that are not among the peers meet every lower bound. */
  public CardinalityRules(Pod pod, List<Peer> peers, boolean expectsOthers) {
    this.pod = pod;
    this.expectsOthers = expectsOthers;
    lookaheads = expectsOthers ? List.of() : Lookahead.allFor(pod, peers);
    Set<Claim> claims = new LinkedHashSet<>();
    Set<Cardinality> rules = new LinkedHashSet<>();
    if (pod.options().cardinality() != null) {
      rules.add(pod.options().cardinality());
    }
    for (Peer peer : peers) {
      Cardinality rule = peer.pod().options().cardinality();
      if (rule != null
          && peer.node() != null
          && claims.add(new Claim(rule, peer.node(), peer.role() == Role.MEMBER))) {
        rules.add(rule);
      }
    }
    rules.stream()
        .flatMap(rule -> rule.terms().stream())
        .forEach(term -> byTerm.put(term, tallies.computeIfAbsent(term.count(), Tally::new)));
    tallies.values().forEach(tally -> peers.forEach(tally::add));
    claims.stream().filter(claim -> claim.isMember() || holdsSoFar(claim)).forEach(this::guard);
  }

  /** About what it takes to make one, which reads the whole workload. */
  public static long stepsFor(Pod pod) {
    Cardinality rule = pod.options().cardinality();
    return 4L * pod.workload().pods().size() * (1 + (rule == null ? 0 : rule.terms().size()));
  }

  /** About what the rules add to one try at placing these members. */
  public static long stepsToPlace(List<Pod> pods) {
    return pods.get(0).workload().hasCardinality() ? pods.size() * stepsFor(pods.get(0)) : 0;
  }

  /** As the workload stands in the plan. */
  static CardinalityRules of(Pod pod, Horizon horizon) {
    List<Peer> peers = new ArrayList<>();
    for (Pod other : pod.workload().pods()) {
      Role role = other.equals(pod) || !other.hasUnit() ? null : roleOf(other, pod, horizon);
      Node node = other.node();
      if (role != null && (node == null || node.isKnown())) {
        peers.add(new Peer(other, node, role));
      }
    }
    return new CardinalityRules(pod, peers, false);
  }

  private static @Nullable Role roleOf(Pod other, Pod pod, Horizon horizon) {
    if (other.isVictim()) {
      return horizon.isBeforeExitOf(other) ? Role.VICTIM : null;
    }
    if (other.isBound()) {
      return Role.BOUND;
    }
    if (pod.hasUnit() && other.unit().equals(pod.unit())) {
      return other.node() == null ? Role.TO_COME : Role.MEMBER;
    }
    return other.node() == null ? null : Role.HELD;
  }

  /** A level that the rule cannot do without and that the node has no label for, if any. */
  static @Nullable String missingLevel(Cardinality rule, Node node) {
    return rule.holds(term -> domainOf(node, term.count().level()) != null)
        ? null
        : rule.terms().stream()
            .map(term -> term.count().level())
            .filter(level -> domainOf(node, level) == null)
            .findFirst()
            .orElseThrow();
  }

  /** The rule that the pod would break there: its own, or another pod's. */
  public @Nullable Cardinality brokenOn(Node node) {
    Cardinality own = pod.options().cardinality();
    if (own != null
        && !(canHold(new Claim(own, node, true), node)
            && lookaheads.stream().allMatch(lookahead -> lookahead.test(node)))) {
      return own;
    }
    Cardinality broken = firstBroken(needy, node);
    for (Tally tally : tallies.values()) {
      Place place = broken == null ? tally.placeOf(node) : null;
      if (place != null) {
        broken = firstBroken(place.touchy, node);
      }
    }
    return broken;
  }

  /** At most how many pods like this one its upper bounds let into the scope. */
  public long mostIn(Scope scope, ToIntFunction<Node> copiesOn) {
    Cardinality own = pod.options().cardinality();
    return own == null ? Long.MAX_VALUE : own.mostPods(term -> mostUnder(term, scope, copiesOn));
  }

  /**
   * False if so many pods like this one, with no others to come, cannot be divided among the
   * scope's domains. A search would take long to find that out.
   */
  public boolean mayDivide(int pods, Scope scope, ToIntFunction<Node> copiesOn) {
    Cardinality own = pod.options().cardinality();
    for (Term term : own == null || expectsOthers ? List.<Term>of() : own.requiredTerms()) {
      if (term.least() > 1 && isCounted(term) && tallyOf(term).toCome < pods) {
        Portions portions = new Portions(pods);
        copiesByPlace(term, scope, copiesOn)
            .forEach(
                (place, copies) ->
                    portions.addDomain(
                        Math.max(1, term.least() - place.present),
                        Math.min(copies, term.most() - place.present)));
        if (!portions.addUp()) {
          return false;
        }
      }
    }
    return true;
  }

  private Map<Place, Long> copiesByPlace(Term term, Scope scope, ToIntFunction<Node> copiesOn) {
    Map<Place, Long> copies = new LinkedHashMap<>();
    for (Node node : scope.nodes()) {
      Place place = tallyOf(term).placeOf(node);
      if (place != null) {
        copies.merge(place, (long) copiesOn.applyAsInt(node), Long::sum);
      }
    }
    return copies;
  }

  private long mostUnder(Term term, Scope scope, ToIntFunction<Node> copiesOn) {
    long most = 0;
    for (Map.Entry<Place, Long> entry : copiesByPlace(term, scope, copiesOn).entrySet()) {
      long left = (long) term.most() - entry.getKey().present;
      if (left >= 0) {
        most += isCounted(term) ? Math.min(left, entry.getValue()) : entry.getValue();
      }
    }
    return most;
  }

  /** A rule that is broken already, as by an edit or the loss of a pod, keeps nobody out. */
  private boolean holdsSoFar(Claim claim) {
    return claim
        .rule()
        .holds(
            term -> {
              Place place = tallyOf(term).placeOf(claim.node());
              int count = place == null ? 0 : place.pods(Role.BOUND) + place.pods(Role.HELD);
              return place != null && count >= term.least() && count <= term.most();
            });
  }

  private void guard(Claim claim) {
    if (!canHold(claim, null)) {
      needy.add(claim);
      return;
    }
    for (Term term : claim.rule().terms()) {
      Place place = tallyOf(term).placeOf(claim.node());
      if (place != null && canMeet(term, claim, null) && !canMeet(term, claim, claim.node())) {
        place.touchy.add(claim);
      }
    }
  }

  private @Nullable Cardinality firstBroken(List<Claim> claims, Node node) {
    for (Claim claim : claims) {
      if (!canHold(claim, node)) {
        return claim.rule();
      }
    }
    return null;
  }

  /** With the pod on {@code chosen}, or far from the claim if that is null. */
  private boolean canHold(Claim claim, @Nullable Node chosen) {
    return claim.rule().holds(term -> canMeet(term, claim, chosen));
  }

  private boolean canMeet(Term term, Claim claim, @Nullable Node chosen) {
    Place place = tallyOf(term).placeOf(claim.node());
    if (place == null) {
      return false;
    }
    boolean joins =
        chosen != null && isCounted(term) && place.equals(tallyOf(term).placeOf(chosen));
    int count = place.present + (joins ? 1 : 0);
    int reliable = count - place.pods(Role.VICTIM) - (claim.isMember() ? place.pods(Role.HELD) : 0);
    return count <= term.most()
        && (expectsOthers || reliable + tallyOf(term).toCome >= term.least());
  }

  private boolean isCounted(Term term) {
    return term.count().includes(pod.info().labels());
  }

  private Tally tallyOf(Term term) {
    return requireNonNull(byTerm.get(term));
  }

  static @Nullable Object domainOf(Node node, String level) {
    return level.equals(Cardinality.NODE) ? node : node.labelledAt(level);
  }
}
