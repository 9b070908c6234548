package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.simulator.cluster.Facts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which queue a pod is in, worked out afresh from the facts. */
final class QueueChoice {
  private final Facts facts;

  QueueChoice(Facts facts) {
    this.facts = facts;
  }

  String queueOf(PodInfo pod) {
    if (pod.status().node() != null && asksForUnknown(pod)) {
      return QueueSpec.DEFAULT;
    }
    String asked = askedBy(pod);
    ReservationSpec booking = facts.reservation(pod.labels().get(Keys.RESERVATION));
    if (booking != null && !pod.labels().containsKey(Keys.QUEUE) && isLeaf(booking.queue())) {
      boolean overridden = facts.policy().mappings().override() && mapped(pod) != null;
      if (pod.ref().isStandIn() || (!overridden && isOpen(booking.queue(), pod))) {
        return booking.queue();
      }
    }
    return asked != null && isOpen(asked, pod) ? asked : homeOf(pod);
  }

  boolean asksForUnknown(PodInfo pod) {
    String asked = askedBy(pod);
    return asked != null && !asked.equals(QueueSpec.DEFAULT) && facts.queue(asked) == null;
  }

  boolean asksForForbidden(PodInfo pod) {
    String asked = askedBy(pod);
    return asked != null && !asksForUnknown(pod) && !isOpen(asked, pod);
  }

  private @Nullable String askedBy(PodInfo pod) {
    boolean overridden = facts.policy().mappings().override() && mapped(pod) != null;
    return overridden ? null : pod.labels().get(Keys.QUEUE);
  }

  private boolean isOpen(String queue, PodInfo pod) {
    if (queue.equals(homeOf(pod)) || queue.equals(lister(pod))) {
      return true;
    }
    QueueSpec spec = facts.queue(queue);
    // The count ends the walk round a cycle.
    for (int steps = facts.queues().size();
        spec != null && !facts.isFromTemplate(queue) && steps > 0;
        steps--) {
      if (lets(spec.submitters(), pod)) {
        return true;
      }
      spec = spec.parent() == null ? null : facts.queue(spec.parent());
    }
    return false;
  }

  private String homeOf(PodInfo pod) {
    String home = mapped(pod);
    home = home == null ? lister(pod) : home;
    String fallback = facts.policy().mappings().defaultQueue();
    if (home == null && fallback != null && isLeaf(fallback)) {
      return fallback;
    }
    return home == null ? QueueSpec.DEFAULT : home;
  }

  private @Nullable String mapped(PodInfo pod) {
    for (Mappings.Rule rule : facts.policy().mappings().rules()) {
      if (lets(rule.who(), pod) && isLeaf(rule.queue())) {
        return rule.queue();
      }
    }
    return null;
  }

  private @Nullable String lister(PodInfo pod) {
    String lister = null;
    for (QueueSpec queue : facts.queues()) {
      lister = queue.namespaces().contains(pod.ref().namespace()) ? queue.name() : lister;
    }
    return lister;
  }

  boolean isLeaf(String queue) {
    QueueSpec spec = facts.queue(queue);
    return queue.equals(QueueSpec.DEFAULT)
        || (spec != null
            && spec.namespaceQueues() == null
            && facts.queues().stream().noneMatch(other -> queue.equals(other.parent())));
  }

  private boolean lets(Submitters who, PodInfo pod) {
    LabelSelector selector = who.namespaceSelector();
    Map<String, String> labels = facts.namespace(pod.ref().namespace());
    return who.namespaces().contains(pod.ref().namespace())
        || who.serviceAccounts().contains(pod.serviceAccount())
        || LabelSelector.EVERYTHING.equals(selector)
        || (selector != null && labels != null && selector.matches(labels));
  }
}
