package dev.berth.core.explain;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Which maximum is in a unit's way, and by how much. */
final class Maximums {
  private Maximums() {}

  /** The unit alone is above it. */
  static Finding above(Ask ask, Refusal refusal) {
    return of(ask, refusal, Unit.requestsOf(ask.unit().pods()), account -> Resources.NONE);
  }

  /** It has no steps if no maximum is in the way. */
  static Finding at(Ask ask, Refusal refusal) {
    return of(ask, refusal, Unit.requestsOf(ask.pods()), Account::planned);
  }

  private static Finding of(
      Ask ask, Refusal refusal, Resources request, Function<Account, Resources> usageOf) {
    Queue queue = ask.queues().blocking(ask.unit().account(), usageOf, request);
    if (queue == null) {
      return new Finding(
          refusal.detail(), "Wait: Berth plans it again within a second.", List.of());
    }
    Resources used = usageOf.apply(queue.account());
    Resources over = queue.aboveMaximum(used.plus(request), request);
    List<Figure> figures = new ArrayList<>();
    Resources enough = Resources.NONE;
    for (String resource : over.names()) {
      long maximum = requireNonNull(queue.maximumOf(resource));
      figures.add(Figure.quantity("maximum", resource, maximum));
      Figure required = Figure.quantity("required", resource, request.get(resource));
      figures.addAll(
          refusal.reason() == Reason.ABOVE_MAXIMUM
              ? List.of(required)
              : List.of(
                  Figure.quantity("usage", resource, used.get(resource)),
                  required,
                  Figure.quantity(
                      "available", resource, Math.max(0, maximum - used.get(resource)))));
      enough =
          enough.plus(
              Resources.of(resource, queue.account().planned().plus(request).get(resource)));
    }
    String otherwise =
        refusal.reason() == Reason.ABOVE_MAXIMUM
            ? "ask for " + over + " less"
            : "wait until its pods give back " + over;
    return new Finding(
        queue.describeMaximum(used, request),
        "Raise the max of queue "
            + queue.account().title()
            + " to at least "
            + enough
            + ", or "
            + otherwise
            + ".",
        List.of(
            Step.of(Step.Kind.LIMIT, queue.name(), Step.State.REJECTED, "the queue's maximum")
                .withFigures(figures)));
  }
}
