package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@link Figures#ofQueue}, with the same list for as long as the figures stay the same. */
public final class QueueFigures {
  private Resources request = Resources.NONE;
  private Resources usage = Resources.NONE;
  private Resources guarantee = Resources.NONE;
  private List<String> resources = List.of();
  private final List<@Nullable Long> maximums = new ArrayList<>();
  private List<Figure> figures = List.of();

  public List<Figure> of(Queue queue, Resources asked) {
    if (!holdsFor(queue, asked)) {
      request = asked;
      usage = queue.account().usage();
      guarantee = queue.guarantee();
      resources = asked.names();
      maximums.clear();
      for (String resource : resources) {
        maximums.add(queue.maximumOf(resource));
      }
      figures = List.copyOf(Figures.ofQueue(queue, asked));
    }
    return figures;
  }

  private boolean holdsFor(Queue queue, Resources asked) {
    boolean holds =
        usage.equals(queue.account().usage())
            && request.equals(asked)
            && guarantee.equals(queue.guarantee());
    for (int i = 0; holds && i < resources.size(); i++) {
      holds = Objects.equals(maximums.get(i), queue.maximumOf(resources.get(i)));
    }
    return holds;
  }
}
