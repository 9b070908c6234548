package dev.berth.bench;

import dev.berth.kube.watch.Mirror;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.Collection;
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
  private final Map<String, Map<String, Binding>> byJob = new HashMap<>();
  private final Mirror<Pod, Bound> mirror;

  Bindings(KubernetesClient client, String namespace) {
    mirror =
        new Mirror<>(
            "pods",
            client.pods().inNamespace(namespace).withoutField("spec.nodeName", ""),
            false,
            pod ->
                new Bound(
                    pod.getMetadata().getName(), BenchPods.jobOf(pod), pod.getSpec().getNodeName()),
            this::changed);
    mirror.start().join();
  }

  private synchronized void changed(@Nullable Bound before, @Nullable Bound after) {
    if (after != null) {
      byJob
          .computeIfAbsent(after.job(), job -> new HashMap<>())
          .put(after.pod(), new Binding(after.job(), after.node(), System.nanoTime()));
      notifyAll();
    } else if (before != null) {
      byJob.computeIfPresent(
          before.job(),
          (job, pods) -> pods.remove(before.pod()) != null && pods.isEmpty() ? null : pods);
    }
  }

  /** The jobs' pods that are bound, once each job has so many or the deadline has passed. */
  synchronized List<Binding> await(List<String> jobs, int podsOfEach, long deadlineNanos) {
    List<Binding> bound = new ArrayList<>();
    try {
      for (String job : jobs) {
        while (podsOf(job).size() < podsOfEach && deadlineNanos - System.nanoTime() > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        bound.addAll(podsOf(job));
      }
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    }
    return bound;
  }

  private Collection<Binding> podsOf(String job) {
    return byJob.getOrDefault(job, Map.of()).values();
  }

  @Override
  public void close() {
    mirror.close();
  }
}
