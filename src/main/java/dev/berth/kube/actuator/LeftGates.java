package dev.berth.kube.actuator;

import dev.berth.core.action.Action;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.kube.loop.Authority;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Lifts Berth's gate from every pod that has it, for when no Berth runs. */
public final class LeftGates {
  private static final int PARALLEL_WRITES = 16;
  private static final long PAGE = 500;

  private LeftGates() {}

  /** Returns how many pods had it. Throws an {@link IllegalStateException} if any keeps it. */
  public static int lift(KubernetesClient client) throws InterruptedException {
    ApiServer api =
        new HttpApiServer(client, Authority.SOLE, new Metrics(new SimpleMeterRegistry()));
    ExecutorService writers = Executors.newFixedThreadPool(PARALLEL_WRITES);
    try {
      List<PodRef> gated = gatedPods(client);
      Queue<String> failures = new ConcurrentLinkedQueue<>();
      writers.invokeAll(
          gated.stream()
              .<Callable<Boolean>>map(
                  pod ->
                      () -> {
                        ApiServer.Answer answer =
                            api.send(PodWrites.liftGate(new Action.LiftGate(pod)));
                        return answer.succeeded()
                            || answer.objectIsGone()
                            || failures.add(pod + ": " + answer.message());
                      })
              .toList());
      if (!failures.isEmpty()) {
        throw new IllegalStateException(
            "%d of %d pods still have the gate, such as %s"
                .formatted(failures.size(), gated.size(), failures.element()));
      }
      return gated.size();
    } finally {
      writers.shutdownNow();
    }
  }

  private static List<PodRef> gatedPods(KubernetesClient client) {
    List<PodRef> gated = new ArrayList<>();
    String next = null;
    do {
      PodList page =
          client
              .pods()
              .inAnyNamespace()
              .withField("spec.nodeName", "")
              .list(new ListOptionsBuilder().withLimit(PAGE).withContinue(next).build());
      page.getItems().stream()
          .filter(
              pod -> pod.getSpec().getSchedulingGates().contains(new PodSchedulingGate(Keys.GATE)))
          .map(Pod::getMetadata)
          .forEach(pod -> gated.add(new PodRef(pod.getNamespace(), pod.getName(), pod.getUid())));
      next = page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
    return gated;
  }
}
