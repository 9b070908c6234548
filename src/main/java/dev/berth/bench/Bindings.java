package dev.berth.bench;

import dev.berth.core.model.Keys;
import dev.berth.kube.watch.Mirror;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** When each pod of one namespace was seen on its node. */
final class Bindings implements AutoCloseable {
  record Binding(String job, String node, long atNanos) {}

  private record Bound(String pod, String job, String node) {}

  // Guarded by this.
  private final Map<String, Binding> byPod = new HashMap<>();
  private final Mirror<Pod, Bound> mirror;

  Bindings(KubernetesClient client, String namespace) {
    mirror =
        new Mirror<>(
            "pods",
            client.pods().inNamespace(namespace).withoutField("spec.nodeName", ""),
            false,
            pod ->
                new Bound(
                    pod.getMetadata().getName(),
                    pod.getMetadata().getLabels().getOrDefault(Keys.WORKLOAD, ""),
                    pod.getSpec().getNodeName()),
            this::changed);
    mirror.start().join();
  }

  private synchronized void changed(@Nullable Bound before, @Nullable Bound after) {
    if (after != null) {
      byPod.put(after.pod(), new Binding(after.job(), after.node(), System.nanoTime()));
      notifyAll();
    } else if (before != null) {
      byPod.remove(before.pod());
    }
  }

  /** Those of the pods that are bound, once all are or the deadline has passed. */
  synchronized Map<String, Binding> await(List<String> pods, long deadlineNanos) {
    Map<String, Binding> bound = new HashMap<>();
    try {
      for (String pod : pods) {
        while (!byPod.containsKey(pod) && deadlineNanos - System.nanoTime() > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        bound.compute(pod, (name, none) -> byPod.get(name));
      }
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    }
    return bound;
  }

  @Override
  public void close() {
    mirror.close();
  }
}
