package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Step;
import java.util.List;

/**
 * What lies behind one reason to wait. Its texts name nothing of another namespace.
 *
 * @param detail goes on from the reason's summary, with the names and numbers; may be empty
 * @param blanks if there are any, the remedy has a {@code %s} for each, filled in when it is read
 */
record Finding(String detail, String remedy, List<Figure> blanks, List<Step> steps) {
  Finding(String detail, String remedy, List<Step> steps) {
    this(detail, remedy, List.of(), steps);
  }
}
