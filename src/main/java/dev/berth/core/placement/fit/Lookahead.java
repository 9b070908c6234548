package dev.berth.core.placement.fit;

import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.keys.Cardinality.Term;
import dev.berth.core.placement.fit.CardinalityRules.Peer;
import dev.berth.core.placement.fit.CardinalityRules.Role;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whether the rest of a gang could still be placed, going by a lower and an upper bound at one
 * level. The lower one limits how many more domains the gang can open, and the upper one what each
 * takes. Without this, a search would learn of a wrong first step only at the last pod.
 */
final class Lookahead implements Predicate<Node> {
  /** How many pods the lower and the upper bound count. */
  private record Tally(long lower, long upper) {
    static final Tally NONE = new Tally(0, 0);

    Tally plus(Tally other) {
      return new Tally(lower + other.lower, upper + other.upper);
    }
  }

  private final Term lower;
  private final Term upper;
  private final Tally own;
  private final Map<@Nullable Object, Tally> open = new HashMap<>();
  private Tally toCome = Tally.NONE;
  // Summed over the open domains.
  private long missing;
  private long spare;

  private Lookahead(Term lower, Term upper, Pod pod, List<Peer> peers) {
    this.lower = lower;
    this.upper = upper;
    own = tallyOf(pod);
    for (Peer peer : peers) {
      if (peer.node() == null) {
        toCome = toCome.plus(tallyOf(peer.pod()));
      } else {
        open.merge(domainOf(peer.node()), tallyOf(peer.pod()), Tally::plus);
      }
    }
    for (Tally tally : open.values()) {
      missing += missingIn(tally);
      spare += spareIn(tally);
    }
  }

  /** None unless the peers are all of the pod's own gang, and all have its rule. */
  static List<Lookahead> allFor(Pod pod, List<Peer> peers) {
    Cardinality rule = pod.options().cardinality();
    List<Lookahead> all = new ArrayList<>();
    if (rule != null && peers.stream().allMatch(peer -> isFellow(peer, rule))) {
      List<Term> required = rule.requiredTerms();
      for (Term lower : required) {
        for (Term upper : required) {
          if (lower.least() > 0 && lower.count().level().equals(upper.count().level())) {
            all.add(new Lookahead(lower, upper, pod, peers));
          }
        }
      }
    }
    return all;
  }

  private static boolean isFellow(Peer peer, Cardinality rule) {
    return (peer.role() == Role.MEMBER || peer.role() == Role.TO_COME)
        && rule.equals(peer.pod().options().cardinality());
  }

  @Override
  public boolean test(Node node) {
    Tally before = open.get(domainOf(node));
    Tally after = before == null ? own : before.plus(own);
    long missingThen = missing + missingIn(after) - (before == null ? 0 : missingIn(before));
    long spareThen = spare + spareIn(after) - (before == null ? 0 : spareIn(before));
    long moreDomains = (toCome.lower() - missingThen) / lower.least();
    return missingThen <= toCome.lower()
        && toCome.upper() <= spareThen + moreDomains * upper.most();
  }

  private long missingIn(Tally tally) {
    return Math.max(0, lower.least() - tally.lower());
  }

  private long spareIn(Tally tally) {
    return upper.most() - tally.upper();
  }

  private Tally tallyOf(Pod pod) {
    Map<String, String> labels = pod.info().labels();
    return new Tally(
        lower.count().includes(labels) ? 1 : 0, upper.count().includes(labels) ? 1 : 0);
  }

  private @Nullable Object domainOf(Node node) {
    return CardinalityRules.domainOf(node, lower.count().level());
  }
}
