package dev.berth.core.drivers;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps drivers from filling a queue or the cluster, where none of their workers could then start.
 * Like a maximum it makes later drivers wait, and it evicts nothing.
 */
final class DriverShare {
  private final DriverRule rule;
  private final Resources request;

  private DriverShare(DriverRule rule, Resources request) {
    this.rule = rule;
    this.request = request;
  }

  /** Null if the unit, which has no hold, is no driver or is within the share. */
  static @Nullable Refusal refusalOf(Unit unit, ClusterState state, QueueTree queues) {
    if (!unit.isDriver()) {
      return null;
    }
    Queue queue = queues.of(unit.account());
    DriverRule rule = state.policy().drivers();
    Integer own = queue.options().limits().driversPercent();
    Resources request = Unit.requestsOf(unit.pods());
    DriverShare share = new DriverShare(own == null ? rule : new DriverRule(own), request);
    String whole =
        unit.account().isInDefaultPartition()
            ? "the cluster"
            : "partition " + unit.account().partition();
    Refusal inQueue =
        share.above("queue " + queue.name(), unit.account().drivers(), queue.reach()::get);
    return inQueue != null || share.isGuaranteedIn(queue)
        ? inQueue
        : new DriverShare(rule, request)
            .above(whole, state.ledger().driversBeside(unit.account()), queue.capacity()::get);
  }

  /** Other queues' drivers must not keep a queue from using its guarantee. */
  private boolean isGuaranteedIn(Queue queue) {
    Resources used = queue.account().drivers();
    Resources left = Resources.NONE;
    for (String name : request.names()) {
      long whole = queue.guarantee().get(name);
      long taken = used.get(name);
      left = left.plus(Resources.of(name, taken == 0 ? whole : rule.shareOf(whole) - taken));
    }
    return queue.entitles(request, left);
  }

  /** The first driver to use a resource may take any amount of it, or a large one never could. */
  private @Nullable Refusal above(String where, Resources used, ToLongFunction<String> whole) {
    for (String name : request.names()) {
      long limit = rule.shareOf(whole.applyAsLong(name));
      if (rule.isLimited() && used.get(name) > 0 && request.get(name) > limit - used.get(name)) {
        return refusal(where, name, limit, used.get(name));
      }
    }
    return null;
  }

  private Refusal refusal(String where, String resource, long limit, long used) {
    List<Figure> figures =
        List.of(
            Figure.quantity("maximum", resource, limit),
            Figure.quantity("usage", resource, used),
            Figure.quantity("required", resource, request.get(resource)),
            Figure.quantity("available", resource, Math.max(0, limit - used)));
    return new Refusal(
        Reason.DRIVER_SHARE,
        "drivers may use %d%% of %s, which is %s %s; they use %s, and this asks for %s"
            .formatted(
                rule.maxPercent(),
                where,
                figures.get(0).value(),
                resource,
                figures.get(1).value(),
                figures.get(2).value()),
        List.of(
            Step.of(Step.Kind.LIMIT, where, Step.State.REJECTED, "the drivers' share")
                .withFigures(figures)));
  }
}
