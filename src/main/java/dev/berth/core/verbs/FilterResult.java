package dev.berth.core.verbs;

import dev.berth.core.decision.Reason;
import java.util.List;

/**
 * The answer to filter.
 *
 * @param passed some of the offered nodes
 * @param reason why the others do not pass
 */
public record FilterResult(List<String> passed, Reason reason) {
  public static FilterResult refuse(Reason reason) {
    return new FilterResult(List.of(), reason);
  }
}
