package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;

/** The figures of queues and units, as they stand at the call. */
public final class Figures {
  private Figures() {}

  /** Its usage, guarantee and maximum, in the resources that the request names. */
  public static List<Figure> ofQueue(Queue queue, Resources request) {
    List<Figure> figures = new ArrayList<>(4);
    for (String resource : request.names()) {
      figures.add(Figure.quantity("usage", resource, queue.account().usage().get(resource)));
      figures.add(Figure.quantity("guarantee", resource, queue.guarantee().get(resource)));
      Long maximum = queue.maximumOf(resource);
      if (maximum != null) {
        figures.add(Figure.quantity("maximum", resource, maximum));
      }
    }
    return figures;
  }

  static Step queueStep(Queue queue, Resources request) {
    List<Step> ancestors = new ArrayList<>();
    for (Queue above = queue.parent(); above != null; above = above.parent()) {
      ancestors.add(
          Step.of(Step.Kind.QUEUE, above.name(), Step.State.INFO, "above " + queue.name())
              .withFigures(ofQueue(above, request)));
    }
    Step step =
        Step.of(Step.Kind.QUEUE, queue.name(), Step.State.INFO, "")
            .withFigures(ofQueue(queue, request));
    return ancestors.isEmpty() ? step : step.withChildren(ancestors);
  }

  /** With its place in the rank, counted from 1, unless that is {@link Unit#UNRANKED}. */
  public static List<Figure> ofRequest(Resources request, int pods, int priority, int rank) {
    List<Figure> figures = new ArrayList<>(4);
    for (String resource : request.names()) {
      figures.add(Figure.quantity("requests", resource, request.get(resource)));
    }
    if (pods > 1) {
      figures.add(Figure.count("pods", pods));
    }
    figures.add(Figure.count("priority", priority));
    if (rank != Unit.UNRANKED) {
      figures.add(Figure.count("rank", rank + 1L));
    }
    return figures;
  }

  static List<Figure> ofUnit(Unit unit) {
    return ofRequest(
        Unit.requestsOf(unit.pods()), unit.pods().size(), unit.priority(), unit.rank());
  }

  public static Party partyOf(Unit unit) {
    WorkloadKey workload = unit.workload().key();
    return new Party(
        unit.isGang() ? "gang" : "pod",
        workload.namespace(),
        unit.isGang() ? workload.name() : unit.pods().get(0).ref().name(),
        unit.account().name());
  }

  /** The first of the figures with this name. */
  public static long amountOf(String name, List<Figure> figures) {
    for (Figure figure : figures) {
      if (figure.name().equals(name)) {
        return figure.amount();
      }
    }
    return 0;
  }

  public static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
