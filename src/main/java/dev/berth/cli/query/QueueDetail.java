package dev.berth.cli.query;

import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.web.wire.CreditItem;
import dev.berth.web.wire.QueueItem;
import dev.berth.web.wire.UserItem;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What {@code queues NAME} shows below the queue's rows. */
final class QueueDetail {
  private final List<List<String>> facts = new ArrayList<>();

  private QueueDetail() {}

  static void print(QueueItem queue, PrintWriter out) {
    QueueDetail detail = new QueueDetail();
    String stoppedBy = queue.stoppedBy();
    detail.add(
        "State",
        queue.state()
            + (stoppedBy == null || stoppedBy.equals(queue.name())
                ? ""
                : ", as " + stoppedBy + " is stopped"));
    detail.add("Parent", queue.parent());
    detail.add("Priority", queue.priority());
    CreditItem credit = queue.credit();
    if (credit != null) {
      detail.add("Weight", credit.weight());
      detail.add(
          "Borrowed lately", String.format(Locale.ROOT, "%.1f%%", 100 * credit.borrowedLately()));
    }
    detail.addOptions(queue.options());
    detail.addLimits(queue.limits());
    if (queue.userRules() != null) {
      detail.addRules(queue.userRules());
    }
    out.println();
    Table.align(detail.facts, out);
    List<UserItem> users = queue.users();
    if (users != null && !users.isEmpty()) {
      out.println();
      withUserColumns(new Table<UserItem>(), user -> user).print(users, out);
    }
  }

  static <T> Table<T> withUserColumns(Table<T> table, Function<T, UserItem> user) {
    return table
        .column("USER", row -> user.apply(row).name())
        .column("WEIGHT", row -> user.apply(row).weight())
        .column("RUNNING-WORKLOADS", row -> user.apply(row).runningWorkloads())
        .column("WORKLOADS", row -> user.apply(row).workloads())
        .column("USAGE", row -> Text.amounts(user.apply(row).usage()))
        .column("LIMIT", row -> Text.amounts(user.apply(row).maximum()))
        .column("LIMIT-LEFT", row -> Text.amounts(user.apply(row).left()))
        .column("AT-LIMIT", row -> user.apply(row).atLimit());
  }

  private void addOptions(QueueItem.Options options) {
    add("Order", options.order());
    add("Default priority", options.defaultPriority());
    add("Evictable", options.evictable() ? "yes" : "no");
    add("Movable", options.movable() ? "yes" : "no");
    add("Placement", options.placement());
    add("Allowed placements", String.join(", ", options.allowedPlacements()));
    add("Default partition", options.defaultPartition());
    add("Fallback partitions", String.join(", ", options.fallbackPartitions()));
    QueueItem.Bookable bookable = options.bookable();
    if (bookable != null) {
      add(
          "Bookable",
          "%d%% at once, %d%% over a day"
              .formatted(bookable.maxPercent(), bookable.maxDailyAveragePercent()));
    }
  }

  private void addLimits(QueueItem.Limits limits) {
    add("Workloads", count(limits.workloads()));
    add("Running workloads", count(limits.runningWorkloads()));
    QueueItem.Drivers drivers = limits.drivers();
    if (drivers != null) {
      add("Drivers' share", drivers.percent() + "%");
      add("Drivers may use", Text.amounts(drivers.maximum()));
      add("Drivers use", Text.amounts(drivers.usage()));
    }
    add("Largest pod", Text.amounts(limits.largestPod()));
    add("Max runtime", limits.maxRuntime());
  }

  private void addRules(QueueItem.UserRules rules) {
    add("Users by", rules.by());
    add("Minimum share", rules.minimumSharePercent() + "%");
    add("Limit factor", rules.limitFactor());
    add("Workloads per user", rules.workloads());
    add("Running per user", rules.runningWorkloads());
  }

  private static String count(QueueItem.@Nullable Count count) {
    return count == null ? "" : count.usage() + " of " + count.maximum();
  }

  private void add(String name, @Nullable Object value) {
    if (value != null && !value.toString().isEmpty()) {
      facts.add(List.of(name + ":", value.toString()));
    }
  }
}
