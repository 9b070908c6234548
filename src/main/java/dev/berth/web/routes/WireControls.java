package dev.berth.web.routes;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.core.view.QueueControls;
import dev.berth.web.wire.QueueItem;
import dev.berth.web.wire.UserItem;
import dev.berth.web.wire.WireAmounts;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue's options, limits and users in wire form. */
final class WireControls {
  private WireControls() {}

  static QueueItem.Options options(QueueControls queue) {
    QueueOptions options = queue.options();
    QueueOptions.Placements placements = options.placements();
    ReservationLimits caps = options.reservations();
    return new QueueItem.Options(
        options.order() == QueueOptions.Order.FAIR ? "Fair" : "Fifo",
        options.priorityFor(0),
        !options.pins(null),
        options.moves(null),
        placements == null ? null : placements.usual().publicName(),
        placements == null
            ? List.of()
            : placements.allowed().stream().map(Placement::publicName).toList(),
        caps == null
            ? null
            : new QueueItem.Bookable(
                caps.maxPercent().intValue(), caps.averagePercent().intValue()),
        queue.defaultPartition().equals(PartitionSpec.DEFAULT) ? null : queue.defaultPartition(),
        queue.fallbackPartitions());
  }

  static QueueItem.Limits limits(QueueControls queue) {
    QueueControls.Drivers drivers = queue.drivers();
    Integer percent = queue.options().limits().driversPercent();
    Duration runtime = queue.options().limits().maxRuntime();
    return new QueueItem.Limits(
        count(queue.workloads()),
        count(queue.runningWorkloads()),
        drivers == null || percent == null
            ? null
            : new QueueItem.Drivers(
                percent, WireAmounts.of(drivers.usage()), WireAmounts.of(drivers.maximum())),
        WireAmounts.of(queue.options().limits().largestPod()),
        runtime == null ? null : Durations.withDays(runtime));
  }

  private static QueueItem.@Nullable Count count(QueueControls.@Nullable Count count) {
    return count == null ? null : new QueueItem.Count(count.usage(), count.maximum());
  }

  static QueueItem.@Nullable UserRules rules(@Nullable UserLimits users) {
    return users == null
        ? null
        : new QueueItem.UserRules(
            users.by() == UserLimits.By.NAMESPACE ? "Namespace" : "ServiceAccount",
            users.minimumPercent(),
            users.limitFactor(),
            users.workloads(),
            users.runningWorkloads());
  }

  static UserItem user(QueueControls.User user) {
    return new UserItem(
        user.name(),
        user.weight(),
        WireAmounts.of(user.usage()),
        WireAmounts.of(user.maximum()),
        WireAmounts.of(user.left()),
        user.runningWorkloads(),
        user.workloads(),
        user.atLimit());
  }
}
