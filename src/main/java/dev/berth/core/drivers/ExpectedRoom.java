package dev.berth.core.drivers;

import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Trial;
import java.util.function.Predicate;

/**
 * Room for pods that do not exist yet. It is set aside only within a trial, and afresh each time,
 * so there is nothing to repair, and nothing for a restart to lose.
 */
final class ExpectedRoom {
  private ExpectedRoom() {}

  /**
   * Sets aside room on the nodes and under the queue's maximum, and returns for how many of the
   * pods. Their constraints are not known, so any open node will do once the likely ones are full.
   */
  static int setAside(
      ClusterState state,
      QueueTree queues,
      Trial trial,
      ExpectedPods pods,
      Account account,
      Predicate<Node> open,
      Predicate<Node> likely) {
    int wanted = underMaximum(queues, pods, account);
    int left = wanted;
    Resources footprint = pods.footprint();
    for (boolean anywhere : new boolean[] {false, true}) {
      for (Node node : state.topology().nodes()) {
        if (left == 0) {
          return wanted;
        }
        boolean usable =
            node.info().schedulable() && node.partition().name().equals(account.partition());
        int copies = usable ? footprint.copiesIn(node.roomSoon(), left) : 0;
        if (copies > 0
            && open.test(node)
            && ((anywhere && node.maintenanceAt() == null) || likely.test(node))) {
          trial.setAside(new ExpectedPods(copies, pods.requests()), node, account);
          left -= copies;
        }
      }
    }
    return wanted - left;
  }

  private static int underMaximum(QueueTree queues, ExpectedPods pods, Account account) {
    long most = pods.count();
    for (Account level = account; level != null; level = level.parent()) {
      Queue queue = queues.of(level);
      for (String name : pods.requests().names()) {
        Long maximum = queue.maximumOf(name);
        if (maximum != null) {
          most = Math.min(most, (maximum - level.planned().get(name)) / pods.requests().get(name));
        }
      }
    }
    return (int) Math.max(0, most);
  }
}
