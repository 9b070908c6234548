package dev.berth.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.usage.Hours;
import dev.berth.demo.Stage.Note;
import dev.berth.demo.Stage.Scene;
import dev.berth.demo.Stage.Task;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Polling;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.ShippedWebhook;
import dev.berth.web.api.Api;
import dev.berth.web.wire.WhatIfAnswer.Seat;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The story on a real control plane, with Berth and its webhook behind the stock kube-scheduler.
 */
public final class RealStage implements Stage, AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final Sandbox sandbox;
  private final KubernetesClient client;
  private final BerthLaunch berth = BerthLaunch.onFreePorts();

  private RealStage(Sandbox sandbox) {
    this.sandbox = sandbox;
    client = sandbox.client();
  }

  public static RealStage start(Programs programs) {
    RealStage stage = new RealStage(Sandbox.start(programs));
    try {
      ShippedWebhook webhook = new ShippedWebhook(stage.sandbox);
      stage.sandbox.startBerth(stage.berth.withEnvironment(webhook.environment()));
      webhook.install();
      stage.sandbox.startScheduler(stage.berth);
      return stage;
    } catch (RuntimeException failure) {
      stage.close();
      throw failure;
    }
  }

  @Override
  public void addNodes(List<Node> nodes) {
    sandbox.createAll(nodes);
  }

  @Override
  public void addTeam(String name, int guaranteedGpus) {
    client
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    var queue = client.resource(Manifests.queue(name, guaranteedGpus));
    queue.create();
    require(
        "Berth to read queue " + name,
        Polling.until(() -> queue.require().get("status", "conditions") != null));
  }

  @Override
  public void submit(Task task) {
    // Ages are whole seconds, and the story needs each task to be younger than the last.
    require("the next second", Polling.untilNextSecond());
    client.resource(Manifests.job(task)).create();
  }

  @Override
  public void delete(Task task) {
    client.resource(Manifests.job(task)).delete();
  }

  @Override
  public Scene await(String what, Predicate<Scene> awaited) {
    AtomicReference<Scene> scene = new AtomicReference<>();
    require(what, Polling.until(() -> awaited.test(scene.updateAndGet(old -> look()))));
    return requireNonNull(scene.get());
  }

  @Override
  public boolean skip(Duration time) {
    return false;
  }

  @Override
  public Optional<Start> expectedStart(Task task) {
    JsonNode why = ask("why?name=%s/job/%s".formatted(task.team(), task.name())).path("why");
    return Optional.ofNullable(why.path("expectedStart").textValue())
        .map(
            time ->
                new Start(
                    Duration.between(Instant.now(), Instant.parse(time)),
                    why.path("expectedStartNote").asText()));
  }

  @Override
  public SortedMap<String, Hours> gpuHours() {
    SortedMap<String, Hours> queues = new TreeMap<>();
    for (JsonNode row : ask("usage?resource=" + FakeNode.GPU).at("/resources/0/rows")) {
      queues.put(row.path("name").asText(), JSON.convertValue(row.path("hours"), Hours.class));
    }
    return queues;
  }

  private JsonNode ask(String route) {
    try (InputStream answer =
        berth
            .url()
            .resolve(Api.ROOT + "/" + route)
            .toURL()
            .openConnection(Proxy.NO_PROXY)
            .getInputStream()) {
      return JSON.readTree(answer);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "Berth did not answer the demo: " + failure.getMessage(), failure);
    }
  }

  private static void require(String what, boolean happened) {
    if (!happened) {
      throw new IllegalStateException("the demo waited in vain for " + what);
    }
  }

  private Scene look() {
    List<Seat> seats =
        client.pods().inAnyNamespace().list().getItems().stream()
            .filter(pod -> !pod.isMarkedForDeletion())
            .map(RealStage::seatOf)
            .toList();
    return new Scene(
        seats, events(Outcome.EVICTED.publicName()), events(Reason.NO_ROOM.publicName()));
  }

  private static Seat seatOf(Pod pod) {
    var gpus =
        requireNonNull(
            pod.getSpec().getContainers().get(0).getResources().getLimits().get(FakeNode.GPU));
    return new Seat(
        Objects.toString(pod.getMetadata().getLabels().get(Manifests.APP)),
        pod.getSpec().getNodeName(),
        gpus.getNumericalAmount().intValue());
  }

  private List<Note> events(String reason) {
    return client
        .v1()
        .events()
        .inAnyNamespace()
        .withField("reason", reason)
        .list()
        .getItems()
        .stream()
        .map(event -> new Note(event.getInvolvedObject().getName(), event.getMessage()))
        .toList();
  }

  /**
   * Starts what only a person at the keyboard needs: the default scheduler, and nodes that can die.
   * Returns how to go on from here.
   */
  public String handOver() {
    sandbox.startStockScheduler();
    sandbox.kubelet().watchForDeadNodes();
    String why =
        look().evicted().stream()
            .limit(1)
            .map(note -> "  bin/berth why " + note.pod() + " -n vision\n")
            .collect(Collectors.joining());
    String kubectl =
        sandbox
            .programs()
            .locate("kubectl")
            .map(Path::getParent)
            .map(directory -> "  export PATH=" + quoted(directory) + ":$PATH\n")
            .orElse("");
    return """
    The console is at %s/

    The cluster stays up until you press Ctrl-C. In another terminal:

      export KUBECONFIG=%s
    %s  kubectl get queues
      kubectl get pods -A -o wide
      kubectl events -A
      bin/berth workloads -A
      bin/berth usage
    %s  curl -s %s | grep ^berth_queue

    docs/tutorial.md goes on from here.
    """
        .formatted(
            berth.url(),
            quoted(sandbox.kubeconfig()),
            kubectl,
            why,
            berth.managementUrl().resolve("/metrics"));
  }

  private static String quoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }

  @Override
  public void close() {
    sandbox.close();
  }
}
