package dev.berth.core.decision;

import java.util.List;

/** Grounds that were put into words when the decision was made. */
public record WrittenGrounds(
    String summary, String remedy, List<Figure> queue, List<Figure> request, List<Step> steps)
    implements Grounds {
  public WrittenGrounds {
    summary = Text.clip(summary);
    remedy = Text.clip(remedy);
    queue = List.copyOf(queue);
    request = List.copyOf(request);
    steps = List.copyOf(steps);
  }
}
