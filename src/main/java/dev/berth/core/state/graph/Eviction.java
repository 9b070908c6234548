package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.model.disruption.EvictionMark;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One set of victims, from its notice until the last of them is evicted. */
public final class Eviction {
  /** How far the making of room for a unit has come. */
  public enum Stage {
    NONE,
    ANNOUNCED,
    BEGUN
  }

  /** The asker and its victims as the rules saw them, for the record of each. */
  public interface Sides {
    Party asker();

    Party firstVictim();

    /** {@code verb} is such as "is evicting". */
    Grounds forAsker(String verb);

    /** {@code verb} is such as "was evicted". */
    Grounds forVictim(Pod pod, String verb, Step.State state);
  }

  private final @Nullable Unit asker;
  private final String cause;
  private final Map<Pod, Reason> victims;
  private final @Nullable Sides grounds;
  private Instant notBefore = Instant.MIN;

  /** There is no asker when a gang is rolled back or finished off, and its marks give the cause. */
  public Eviction(
      @Nullable Unit asker, String cause, Map<Pod, Reason> victims, @Nullable Sides grounds) {
    this.grounds = grounds;
    this.asker = asker;
    this.cause = cause;
    this.victims = victims;
  }

  /** For no asker. A notice that is given or reworded for it ends no sooner than that time. */
  public Eviction(String cause, Map<Pod, Reason> victims, Instant notBefore) {
    this(null, cause, victims, null);
    this.notBefore = notBefore;
  }

  public Instant notBefore() {
    return notBefore;
  }

  public @Nullable Unit asker() {
    return asker;
  }

  /** Whom the victim's mark is for. */
  public String markFor(Pod victim) {
    if (asker == null || asker.isGone()) {
      return cause;
    }
    String rule = reasonFor(victim).publicName();
    Node destination = victim.destination();
    return EvictionMark.describeAsker(
        asker.account().name(),
        destination == null ? rule : EvictionMark.describeMove(rule, destination.name()),
        asker.oldestPod().ref().uid());
  }

  /** Null unless the planner chose the victims for an asker. */
  public @Nullable Sides grounds() {
    return grounds;
  }

  public boolean takes(Pod pod) {
    return victims.containsKey(pod);
  }

  public List<Pod> victims() {
    return List.copyOf(victims.keySet());
  }

  /**
   * The pod stays after all. If it is chosen again, that is another eviction, with a new notice.
   */
  public void drop(Pod victim) {
    victims.remove(victim);
  }

  /** Whether the victim goes even if its budget forbids it. */
  public boolean overridesBudgetOf(Pod victim) {
    return victims.get(victim) == Reason.BUDGET_DEADLINE;
  }

  public Reason reasonFor(Pod victim) {
    return requireNonNull(victims.get(victim));
  }
}
