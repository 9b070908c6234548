package dev.berth.core.decision;

import dev.berth.core.model.Resources;
import java.util.List;

/**
 * No less than the heap that a record takes, with compressed references. Every text counts at two
 * bytes a character, and as if nothing else shared it.
 */
public final class Footprint {
  /** With its time, age, pod reference and place on a shelf. */
  private static final int DECISION = 224;

  private static final int GROUNDS = 40;
  private static final int CHOICE = 24;
  private static final int KEY = 60;
  private static final int PARTY = 32;
  private static final int SIDE = 48;
  private static final int STEP = 48;
  private static final int FIGURE = 36;
  private static final int LIST = 48;

  private Footprint() {}

  /** Without its grounds. */
  public static int of(Decision decision) {
    Party party = decision.counterpart();
    return DECISION
        + Text.bytes(decision.pod().namespace())
        + Text.bytes(decision.pod().name())
        + Text.bytes(decision.pod().uid())
        + Text.bytes(decision.queue())
        + Text.bytes(decision.workload())
        + Text.bytes(decision.message())
        + Text.bytes(decision.node())
        + (party == null ? 0 : of(party));
  }

  public static int of(Grounds grounds) {
    if (grounds instanceof AskerGrounds eviction) {
      int bytes = GROUNDS + LIST + of(eviction.asker());
      for (Side victim : eviction.victims()) {
        bytes += of(victim);
      }
      return bytes;
    }
    if (grounds instanceof VictimGrounds eviction) {
      return GROUNDS + of(eviction.asker()) + of(eviction.victim());
    }
    int bytes = GROUNDS + ofFigures(grounds.queue()) + ofFigures(grounds.request());
    if (grounds instanceof WaitingGrounds wait) {
      return bytes
          + Text.bytes(wait.cause())
          + Text.bytes(wait.advice())
          + ofFigures(wait.blanks())
          + ofSteps(wait.steps());
    }
    return grounds instanceof PlacementGrounds placement
        ? bytes + of(placement.choice())
        : bytes
            + Text.bytes(grounds.summary())
            + Text.bytes(grounds.remedy())
            + ofSteps(grounds.steps());
  }

  private static int of(Side side) {
    return SIDE + of(side.party()) + ofFigures(side.unit()) + ofFigures(side.queue());
  }

  private static int of(Party party) {
    return PARTY
        + Text.bytes(party.namespace())
        + Text.bytes(party.name())
        + Text.bytes(party.queue());
  }

  /** The levels and diagnostics of its keys are constants. */
  private static int of(NodeChoice choice) {
    int bytes = CHOICE + LIST + Text.bytes(choice.held());
    for (DecidingKey key : choice.keys()) {
      bytes += KEY + Text.bytes(key.chosen()) + Text.bytes(key.next());
    }
    return bytes;
  }

  private static int ofSteps(List<Step> steps) {
    int bytes = steps.isEmpty() ? 0 : LIST;
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      bytes +=
          STEP
              + Text.bytes(step.name())
              + Text.bytes(step.namespace())
              + Text.bytes(step.diagnostic())
              + ofFigures(step.figures())
              + ofSteps(step.children())
              + (step.nodes().isEmpty() ? 0 : LIST);
      for (int n = 0; n < step.nodes().size(); n++) {
        bytes += Text.bytes(step.nodes().get(n));
      }
    }
    return bytes;
  }

  /** Their names are constants, as are cpu and memory. */
  private static int ofFigures(List<Figure> figures) {
    int bytes = figures.isEmpty() ? 0 : LIST + FIGURE * figures.size();
    for (int i = 0; i < figures.size(); i++) {
      String resource = figures.get(i).resource();
      if (!Resources.CPU.equals(resource) && !Resources.MEMORY.equals(resource)) {
        bytes += Text.bytes(resource);
      }
    }
    return bytes;
  }
}
