package dev.berth.core.rules;

import dev.berth.core.decision.Refusal;
import dev.berth.core.state.graph.Unit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** May this unit start now, however much room there is? One that may not keeps its rank. */
@FunctionalInterface
public interface StartRule {
  @Nullable Refusal refusalOf(Unit unit);

  /** Whether the answer rests on the unit's place in a fresh rank. */
  default boolean needsRank(Unit unit) {
    return false;
  }

  /** The first refusal counts. */
  static StartRule inOrder(StartRule... rules) {
    return new StartRule() {
      @Override
      public @Nullable Refusal refusalOf(Unit unit) {
        for (StartRule rule : rules) {
          Refusal refusal = rule.refusalOf(unit);
          if (refusal != null) {
            return refusal;
          }
        }
        return null;
      }

      @Override
      public boolean needsRank(Unit unit) {
        return Arrays.stream(rules).anyMatch(rule -> rule.needsRank(unit));
      }
    };
  }
}
