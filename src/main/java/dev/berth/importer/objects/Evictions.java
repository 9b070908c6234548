package dev.berth.importer.objects;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.importer.Import;

/** Berth has one mode for all evictions, so it enforces only if the original made them all. */
public final class Evictions {
  private Evictions() {}

  /** {@code some} and {@code all} say whether the original may have made any, and every kind. */
  public static void write(boolean some, boolean all, ObjectNode policy, Import result) {
    policy.putObject("eviction").put("mode", all ? "Enforce" : some ? "Observe" : "Disabled");
    if (!all) {
      result.note(
          (some
                  ? "The input does not show that every queue both reclaims and preempts by"
                      + " priority, so eviction.mode is Observe"
                  : "Nothing was preempted, so eviction.mode is Disabled")
              + ". Guarantees are taken back only under Enforce");
    }
  }
}
