package dev.berth.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.kube.resources.RecordResource;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClassBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;

/**
 * One test's view of the shared cluster, which starts with no nodes, pods or queues.
 *
 * <p>Berth's process lives on between tests, and with it its counters and what it remembers about
 * workloads by name. Compare metrics with an earlier reading, or use {@link #restartWithNoPast}.
 */
public final class Cluster implements AutoCloseable {
  private static final int LINES_ON_FAILURE = 40;

  private final SharedSandbox shared;
  private final KubernetesClient client;
  private final PodHistory history;
  private final Set<String> namespaces = new TreeSet<>();
  private final List<SteadyLoad> loads = new ArrayList<>();
  private int probes;

  Cluster(SharedSandbox shared) {
    this.shared = shared;
    client = shared.sandbox.client();
    history = new PodHistory(client);
  }

  /** Runs Berth and its kube-scheduler on another sandbox for one test, and empties that again. */
  public static void on(Sandbox sandbox, Consumer<Cluster> test) {
    ClusterExtension.setPatience();
    SharedSandbox shared = new SharedSandbox(sandbox);
    try (Cluster cluster = new Cluster(shared)) {
      test.accept(cluster);
    } finally {
      shared.reset();
      shared.scheduler.kill();
      shared.berth.kill();
    }
  }

  /** Whatever a test starts in it is killed before the next test. */
  public Sandbox sandbox() {
    return shared.sandbox;
  }

  public KubernetesClient client() {
    return client;
  }

  /** Of Kubernetes: 34 for 1.34.3. */
  public int minorVersion() {
    return Integer.parseInt(client.getKubernetesVersion().getGitVersion().split("\\.", -1)[1]);
  }

  public Kubelet kubelet() {
    return shared.sandbox.kubelet();
  }

  public Component berth() {
    return shared.berth;
  }

  /** Restarts Berth without its records. */
  public void restartWithNoPast() {
    shared.berth.kill();
    client.resources(RecordResource.class).delete();
    shared.berth.start();
  }

  /** Berth's ports and URLs. */
  public BerthLaunch berthLaunch() {
    return shared.launch;
  }

  public Component scheduler() {
    return shared.scheduler;
  }

  public PodHistory history() {
    return history;
  }

  /** A fresh scrape of Berth. */
  public Metrics metrics() {
    return Metrics.parse(shared.sandbox.get(shared.berth.url("/metrics")));
  }

  /**
   * Starts pods that come and go until the test ends. Call {@link #createNodes} first, if at all.
   */
  public SteadyLoad startLoad() {
    SteadyLoad load = new SteadyLoad(this);
    loads.add(load);
    return load;
  }

  /** Creates them in order, and their namespaces too. */
  public void create(HasMetadata... resources) {
    createNamespacesOf(Arrays.asList(resources));
    Arrays.stream(resources).forEach(resource -> client.resource(resource).create());
  }

  /** Creates them in a burst, and their namespaces too. */
  public void createAll(Collection<? extends HasMetadata> resources) {
    createNamespacesOf(resources);
    shared.sandbox.createAll(resources);
  }

  /** Creates the cluster's only nodes, and waits until Berth counts the CPUs of all of them. */
  public void createNodes(List<Node> nodes) {
    createAll(nodes);
    double cpus =
        nodes.stream()
            .map(node -> node.getStatus().getAllocatable().get("cpu"))
            .mapToDouble(cpu -> cpu.getNumericalAmount().doubleValue())
            .sum();
    await()
        .untilAsserted(
            () -> assertThat(metrics().value("berth_capacity", "resource", "cpu")).isEqualTo(cpus));
  }

  /** Creates a Deployment, and waits until all of it runs. */
  public List<Pod> deploy(Workload workload, int replicas) {
    create(workload.deployment(replicas));
    return awaitRunning(workload, replicas);
  }

  /** Creates one bare pod, and waits until it runs. */
  public Pod run(Workload workload) {
    create(workload.pod());
    return awaitRunning(workload, 1).get(0);
  }

  /**
   * Runs two pods that request nothing to their end. As a gang they start only once Berth's watch
   * has shown them, so whatever earlier changes to pods led to is in the history by then.
   */
  public void probe() {
    probes++;
    Workload probe = Workload.named("probes", "probe-" + probes).gang(2).runFor("0s");
    createAll(probe.pods(2));
    history.await(probe, PodHistory.Change.EXITED, 2);
  }

  /** Waits for an Event with this reason about one of its pods, and returns the message. */
  public String awaitEvent(Workload workload, String reason) {
    var events = client.v1().events().inNamespace(workload.namespace()).withField("reason", reason);
    return await("an Event %s about %s".formatted(reason, workload))
        .until(
            () -> events.list().getItems().stream().filter(it -> isAbout(it, workload)).findFirst(),
            Optional::isPresent)
        .orElseThrow()
        .getMessage();
  }

  /** Does this, and waits until kube-scheduler has since asked Berth whom to preempt. */
  public void awaitPreemptCallAfter(Runnable cause) {
    DoubleSupplier calls =
        () -> metrics().value("berth_verb_duration_seconds_count", "verb", "preempt");
    double before = calls.getAsDouble();
    cause.run();
    await("a call of the preempt verb").until(() -> calls.getAsDouble() > before);
  }

  /** Creates or changes Queues or the policy, and waits until Berth has reported on each. */
  public void declare(BerthResource... resources) {
    for (BerthResource resource : resources) {
      client.resource(resource.build()).forceConflicts().serverSideApply();
    }
    for (BerthResource resource : resources) {
      await("Berth's report on " + resource).until(() -> get(resource), BerthResource::isObserved);
    }
  }

  public GenericKubernetesResource get(BerthResource resource) {
    return client.resource(resource.build()).get();
  }

  /** Returns once pods can use it: admission learns of it through a cache. */
  public void createPriorityClass(String name, int value) {
    create(
        new PriorityClassBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .withValue(value)
            .build());
    Pod probe = Workload.named("default", "priority-probe").priorityClass(name).pod();
    await("priority class " + name)
        .ignoreException(KubernetesClientException.class)
        .until(() -> client.resource(probe).dryRun().create().getSpec().getPriority() == value);
  }

  /** Its pods as the API server has them now, by name. */
  public List<Pod> pods(Workload workload) {
    return client
        .pods()
        .inNamespace(workload.namespace())
        .withLabels(workload.selector())
        .list()
        .getItems();
  }

  /** Its pods that run and are not being deleted. */
  public List<Pod> running(Workload workload) {
    return pods(workload).stream().filter(Cluster::isRunning).toList();
  }

  /** Its pods that are not bound. */
  public List<Pod> waiting(Workload workload) {
    return pods(workload).stream().filter(pod -> pod.getSpec().getNodeName() == null).toList();
  }

  /** Waits until exactly this many run. */
  public List<Pod> awaitRunning(Workload workload, int count) {
    return awaitPods(workload, count, "running", Cluster::isRunning);
  }

  /** Waits until kube-scheduler has refused exactly this many with a message that has this text. */
  public List<Pod> awaitRefused(Workload workload, int count, String text) {
    return awaitPods(
        workload,
        count,
        "refused with '" + text + "'",
        pod -> refusalOf(pod).filter(message -> message.contains(text)).isPresent());
  }

  /** The racks of its running pods. */
  public Set<String> racksOf(Workload workload) {
    return new TreeSet<>(
        running(workload).stream()
            .map(pod -> pod.getSpec().getNodeName())
            .distinct()
            .map(node -> client.nodes().withName(node).require().getMetadata().getLabels())
            .map(labels -> labels.getOrDefault(FakeNode.RACK_LABEL, ""))
            .toList());
  }

  /** Events about any object of this name. */
  public List<Event> eventsAbout(HasMetadata resource) {
    return client
        .v1()
        .events()
        .inAnyNamespace()
        .withField("involvedObject.name", resource.getMetadata().getName())
        .list()
        .getItems();
  }

  /** Waits until a Job has this condition, and returns its status. */
  public JobStatus awaitCondition(Job job, String type) {
    return await("Job %s to be %s".formatted(job.getMetadata().getName(), type))
        .until(
            () -> client.resource(job).require().getStatus(),
            status ->
                status.getConditions().stream()
                    .anyMatch(it -> it.getType().equals(type) && it.getStatus().equals("True")));
  }

  /** Why kube-scheduler last turned it down, if it is waiting. */
  public static Optional<String> refusalOf(Pod pod) {
    return conditionOf(pod, "PodScheduled")
        .filter(condition -> condition.getStatus().equals("False"))
        .map(PodCondition::getMessage);
  }

  public static Optional<PodCondition> conditionOf(Pod pod, String type) {
    return pod.getStatus().getConditions().stream()
        .filter(condition -> condition.getType().equals(type))
        .findFirst();
  }

  /** What helps most after a failure. It asks no server, since one may be paused. */
  String describe() {
    String logs =
        shared.sandbox.components().stream()
            .map(
                component ->
                    "--- %s%s%n%s"
                        .formatted(
                            component.name(),
                            component.isAlive() ? "" : " (not running)",
                            component.logTail(
                                component.name().contains("berth") ? LINES_ON_FAILURE : 5)))
            .collect(joining("\n"));
    return "--- pods%n%s%n%s".formatted(history.tail(LINES_ON_FAILURE), logs);
  }

  @Override
  public void close() {
    loads.forEach(SteadyLoad::stop);
    history.stop();
  }

  private List<Pod> awaitPods(Workload workload, int count, String state, Predicate<Pod> test) {
    AtomicReference<List<Pod>> matching = new AtomicReference<>();
    await()
        .untilAsserted(
            () -> {
              List<Pod> all = pods(workload);
              matching.set(all.stream().filter(test).toList());
              assertThat(matching.get())
                  .extracting(pod -> pod.getMetadata().getName())
                  .as("pods of %s that are %s, of %s", workload, state, statesOf(all))
                  .hasSize(count);
            });
    return matching.get();
  }

  private static List<String> statesOf(List<Pod> pods) {
    return pods.stream()
        .limit(20)
        .map(
            pod ->
                pod.getMetadata().getName()
                    + ": "
                    + refusalOf(pod).orElse(pod.getStatus().getPhase()))
        .toList();
  }

  private boolean isAbout(Event event, Workload workload) {
    return history.of(workload, PodHistory.Change.CREATED).stream()
        .anyMatch(created -> created.uid().equals(event.getInvolvedObject().getUid()));
  }

  private void createNamespacesOf(Collection<? extends HasMetadata> resources) {
    resources.stream()
        .map(resource -> resource.getMetadata().getNamespace())
        .filter(Objects::nonNull)
        .forEach(this::createNamespace);
  }

  public void createNamespace(String name) {
    if (namespaces.add(name)) {
      client
          .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
          .serverSideApply();
    }
  }

  private static boolean isRunning(Pod pod) {
    return pod.getStatus().getPhase().equals("Running") && !pod.isMarkedForDeletion();
  }
}
