package dev.berth.cli.query;

import dev.berth.cli.text.Text;
import dev.berth.core.model.PartitionSpec;
import dev.berth.web.wire.CreditItem;
import dev.berth.web.wire.QueueItem;
import dev.berth.web.wire.QueueItem.Share;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One line of {@code berth queues}: a queue's figures in one partition. */
record QueueRow(QueueItem queue, Share share) {

  /** The default partition, then the others that have any figure, or with {@code idleToo} all. */
  static Stream<QueueRow> of(QueueItem queue, boolean idleToo) {
    return Stream.concat(
            Stream.of(inDefaultPartition(queue)),
            queue.partitions().stream().filter(share -> idleToo || !isIdle(share)))
        .map(share -> new QueueRow(queue, share));
  }

  /** A queue's own counts of pods are those of all partitions. */
  private static Share inDefaultPartition(QueueItem queue) {
    List<Share> others = queue.partitions();
    return new Share(
        PartitionSpec.DEFAULT,
        queue.guarantee(),
        queue.maximum(),
        queue.usage(),
        queue.borrowing(),
        queue.waiting(),
        Map.of(),
        queue.runningPods() - sum(others, Share::runningPods),
        queue.waitingPods() - sum(others, Share::waitingPods),
        queue.entitledWaitingPods() - sum(others, Share::entitledWaitingPods),
        queue.credit());
  }

  /** Empty for none. */
  static String credit(@Nullable CreditItem credit) {
    return credit == null ? "" : Text.time(Duration.ofSeconds(credit.seconds()));
  }

  private static int sum(List<Share> shares, ToIntFunction<Share> count) {
    return shares.stream().mapToInt(count).sum();
  }

  private static boolean isIdle(Share share) {
    return share.maximum().isEmpty()
        && share.runningPods() + share.waitingPods() == 0
        && Stream.of(share.guarantee(), share.usage(), share.guests())
            .flatMap(amounts -> amounts.values().stream())
            .allMatch("0"::equals);
  }
}
