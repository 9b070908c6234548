package dev.berth.cluster.fit;

import dev.berth.core.FakeOutbox;
import dev.berth.core.plan.FitQuestions;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.kube.watch.ClusterMirrors;
import dev.berth.kube.watch.Mirror;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A planner that the service's own watches feed. It runs no pass, so it holds no room for one probe
 * that the next would miss.
 */
final class WatchingPlanner implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final PlannerLoop loop =
      new PlannerLoop(
          InstantSource.system(), Authority.NONE, new Metrics(new SimpleMeterRegistry()), PATIENCE);
  private final List<Mirror<?, ?>> mirrors;

  WatchingPlanner(KubernetesClient client) {
    Planner planner = new Planner(InstantSource.system(), new FakeOutbox());
    planner.plan(() -> {});
    loop.start(planner);
    mirrors =
        ClusterMirrors.of(
            client,
            new PodTranslator(List.of(Stage.SCHEDULER, Stage.GATED_SCHEDULER), List.of()),
            loop);
    mirrors.stream().map(Mirror::start).toList().forEach(CompletableFuture::join);
  }

  <T> T ask(Function<FitQuestions, T> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    loop.submit(
        planner -> {
          try {
            answer.complete(question.apply(new FitQuestions(planner)));
          } catch (RuntimeException | AssertionError failure) {
            answer.completeExceptionally(failure);
          }
        });
    return answer.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  @Override
  public void close() {
    mirrors.forEach(Mirror::close);
    loop.close();
  }
}
