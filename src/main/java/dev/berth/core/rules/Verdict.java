package dev.berth.core.rules;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What planning one unit came to. */
public sealed interface Verdict {
  /** Whether a like unit, planned later with nothing changed, would get the same. */
  default boolean standsFor(Unit like) {
    return this instanceof Refused refused && like.rank() <= refused.trueAbove();
  }

  /** It fits, after what the clearance takes. */
  public record Placed(Clearance clearance) implements Verdict {
    public static Placed inFreeRoom(Map<Pod, Node> nodes) {
      return new Placed(new Clearance(nodes, List.of(), List.of(), false));
    }
  }

  /**
   * It waits.
   *
   * @param blockedBy the queues whose budgets keep it from its guarantee
   * @param trueAbove the refusal names victims, so it is true only of an asker above this rank
   */
  public record Refused(Refusal refusal, Set<Account> blockedBy, int trueAbove) implements Verdict {
    public static Refused because(Reason reason, String detail) {
      return because(new Refusal(reason, detail));
    }

    public static Refused because(Refusal refusal) {
      return new Refused(refusal, Set.of(), Unit.UNRANKED);
    }
  }
}
