package dev.berth.kube;

import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;

/**
 * Asks the API server about the pods that a verb has shown and the watch is slow to show. One that
 * it does not have loses its room at once. For one thread at a time.
 */
final class PodCheck {
  private static final Logger LOG = Logger.getLogger(PodCheck.class);

  /** The names come from the caller of a verb, and go into a URL. */
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]{0,252}");

  private final KubernetesClient client;
  private final PlannerLoop loop;
  private final Set<PodRef> found = new HashSet<>();
  private Set<PodRef> lastRound = Set.of();

  PodCheck(KubernetesClient client, PlannerLoop loop) {
    this.client = client;
    this.loop = loop;
  }

  /** Looks up the pods that were unconfirmed in the last round too. */
  void run() throws InterruptedException, ExecutionException {
    List<PodRef> unconfirmed = loop.read(Planner::unconfirmedPods).get();
    int invented = 0;
    try {
      for (PodRef pod : unconfirmed) {
        if (!lastRound.contains(pod) || found.contains(pod)) {
          continue;
        }
        if (exists(pod)) {
          found.add(pod);
        } else {
          loop.submit(planner -> planner.disown(pod));
          invented++;
        }
      }
    } catch (KubernetesClientException unavailable) {
      LOG.debugf("Could not look a pod up: %s", unavailable.getMessage());
    }
    if (invented > 0) {
      LOG.warnf("Verbs were called for %d pods that the API server does not have", invented);
    }
    lastRound = Set.copyOf(unconfirmed);
    found.retainAll(lastRound);
  }

  private boolean exists(PodRef pod) {
    return NAME.matcher(pod.namespace()).matches()
        && NAME.matcher(pod.name()).matches()
        && read(client, pod).isPresent();
  }

  /** By a list, since Berth needs no permission to get a pod. */
  static Optional<Pod> read(KubernetesClient client, PodRef pod) {
    return client
        .pods()
        .inNamespace(pod.namespace())
        .withField("metadata.name", pod.name())
        .list()
        .getItems()
        .stream()
        .filter(stored -> stored.getMetadata().getUid().equals(pod.uid()))
        .findFirst();
  }
}
