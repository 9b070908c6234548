package dev.berth.core.decision;

import java.util.List;

/**
 * An eviction as the pods of one victim are told of it.
 *
 * @param verb a constant, such as "was evicted"
 */
public record VictimGrounds(String verb, Reason rule, Step.State state, Side asker, Side victim)
    implements Grounds {
  @Override
  public String summary() {
    Party party = asker.party();
    // The pod's own condition and Event name its asker too, but a summary names no other namespace.
    String who =
        party.namespace().equals(victim.party().namespace())
            ? party.kind() + " " + party.name()
            : "a " + party.kind() + " of queue " + party.queue();
    return Text.clip(
        "It " + verb + " for " + who + ", because " + asker.causeAgainst(victim, rule) + ".");
  }

  @Override
  public String remedy() {
    if (rule == Reason.GUEST) {
      return "It borrowed a node of another partition. To keep it off those, set"
          + " berth.dev/evictable to false, or give it a node selector.";
    }
    if (rule == Reason.MOVE) {
      return "Room is held for its replacement. A pod stays where it is if its queue's guarantee"
          + " covers it and it is not movable.";
    }
    if (rule == Reason.OVERRUN) {
      return "Give it a berth.dev/expected-runtime that it keeps to, or none.";
    }
    return rule == Reason.PRIORITY
        ? "A priority of " + asker.priority() + " or more would have kept it safe from this asker."
        : Text.clip(
            "Other queues cannot evict what the guarantee of queue "
                + victim.party().queue()
                + " covers: raise it, run less there, or give this pod a higher priority than the"
                + " queue's others.");
  }

  @Override
  public List<Figure> queue() {
    return victim.queue();
  }

  @Override
  public List<Figure> request() {
    return victim.unit();
  }

  @Override
  public List<Step> steps() {
    List<Step> sides =
        List.of(
            asker.step(Step.Kind.ASKER, Step.State.WAITING), victim.step(Step.Kind.VICTIM, state));
    return List.of(Step.ofEviction(rule, state, sides));
  }
}
