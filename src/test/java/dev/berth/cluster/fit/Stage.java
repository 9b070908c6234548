package dev.berth.cluster.fit;

import static org.awaitility.Awaitility.await;

import dev.berth.core.model.PodSpec;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.node.v1.RuntimeClassBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1alpha3.DeviceTaintRule;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A control plane on which kube-scheduler and Berth judge the same pods. It has no kubelet and no
 * controllers, so that a cluster stays as it was made.
 */
final class Stage implements AutoCloseable {
  static final String SCHEDULER = "berth";
  static final String GATED_SCHEDULER = "gated";
  static final String RUNTIME_CLASS = "heavy";
  private static final String BEACON = "beacon";
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  /** The nodes that each of the two finds feasible for one pod. */
  record Verdicts(Pod probe, Set<String> stock, Set<String> berth) {
    boolean differ() {
      return !stock.equals(berth);
    }
  }

  private final ClaimController claims;
  private final KubernetesClient client;
  private final StockScheduler stock;
  private final WatchingPlanner planner;
  private final IdentityHashMap<Pod, String> uids = new IdentityHashMap<>();
  private List<HasMetadata> standing = List.of();
  private String beacon = "";
  private int builds;
  private int lastPods;

  Stage(Sandbox sandbox) {
    sandbox.stopKubeletAndControllers();
    client = sandbox.client();
    claims = new ClaimController(client);
    Labels.NAMESPACES.forEach(
        (name, labels) ->
            create(
                new NamespaceBuilder()
                    .withNewMetadata()
                    .withName(name)
                    .withLabels(labels)
                    .endMetadata()
                    .build()));
    create(
        new RuntimeClassBuilder()
            .withNewMetadata()
            .withName(RUNTIME_CLASS)
            .endMetadata()
            .withHandler(RUNTIME_CLASS)
            .withNewOverhead()
            .addToPodFixed("cpu", new Quantity("500m"))
            .endOverhead()
            .build());
    stock = new StockScheduler(sandbox);
    planner = new WatchingPlanner(client);
  }

  /** Replaces all that the last cluster had, and returns once both judges have seen the new one. */
  void build(List<HasMetadata> cluster) {
    clear();
    standing = cluster;
    createAll(
        cluster.stream()
            .filter(it -> !(it instanceof Pod || it instanceof ResourceClaim))
            .toList());
    beacon = "beacon-" + ++builds;
    Node lastNode = FakeNode.named(beacon).taint(BEACON, "", "NoSchedule").build();
    lastNode.getMetadata().setLabels(Map.of(BEACON, beacon));
    // With the gate for plain requests, kube-scheduler overlooks huge pages that a node omits.
    Map<String, Quantity> offer = new HashMap<>(lastNode.getStatus().getAllocatable());
    offer.put(Requests.HUGE_PAGES, new Quantity("0"));
    lastNode.getStatus().setAllocatable(offer);
    create(lastNode);
    Map<String, String> residents =
        createAll(cluster.stream().filter(Pod.class::isInstance).toList()).stream()
            .map(HasMetadata::getMetadata)
            .collect(Collectors.toMap(ObjectMeta::getName, ObjectMeta::getUid));
    cluster.parallelStream()
        .filter(ResourceClaim.class::isInstance)
        .forEach(it -> claims.create((ResourceClaim) it, residents));
    if (hasDevices()) {
      claims.createBeacon(beacon);
    }
    Pod lastResident = RandomCase.pod(beacon);
    lastResident.getMetadata().setLabels(Map.of(BEACON, beacon));
    lastResident.getSpec().setNodeName(beacon);
    create(lastResident);
    awaitBothJudges(SCHEDULER);
    if (hasDevices()) {
      awaitBothJudges(GATED_SCHEDULER);
    }
  }

  private boolean hasDevices() {
    return standing.stream().anyMatch(Stage::isAboutDevices);
  }

  private static boolean isAboutDevices(HasMetadata object) {
    return object.getApiVersion().startsWith("resource.k8s.io/");
  }

  /** Their names must be new to the cluster. */
  List<Verdicts> judge(List<Pod> probes, UnaryOperator<PodSpec> berthsReading) {
    List<Pod> stored = createAll(probes);
    probes.stream()
        .map(probe -> probe.getSpec().getSchedulerName())
        .distinct()
        .forEach(this::awaitBothJudges);
    List<Verdicts> verdicts = new ArrayList<>();
    for (int i = 0; i < probes.size(); i++) {
      String uid = stored.get(i).getMetadata().getUid();
      uids.put(probes.get(i), uid);
      verdicts.add(judgeAgain(probes.get(i), FitContext.NOW, berthsReading));
    }
    return verdicts;
  }

  /** Judges a new pod like the probe. Not every kind is known to have reached both judges. */
  Verdicts judgeAfresh(Pod probe, UnaryOperator<PodSpec> berthsReading) {
    client.resource(probe).delete();
    return judge(List.of(probe), berthsReading).get(0);
  }

  /** For a probe that is in the cluster. kube-scheduler's verdict is the one that it gave then. */
  Verdicts judgeAgain(Pod probe, FitContext context, UnaryOperator<PodSpec> berthsReading) {
    String uid = uids.get(probe);
    return new Verdicts(
        probe,
        stock.feasibleNodes(uid),
        planner.ask(fit -> fit.nodesFor(uid, context, berthsReading)));
  }

  boolean accepts(Pod pod) {
    try {
      client.resource(pod).dryRun().create();
      return true;
    } catch (KubernetesClientException refused) {
      return false;
    }
  }

  @Override
  public void close() {
    try (stock) {
      planner.close();
    }
  }

  /**
   * Adds a pod that fits only beside the last resident, on the last node. Each watch keeps its
   * order, and kube-scheduler tries pods as they came, so a verdict on it comes after all others.
   * Among devices, it also needs the last claim, class and slice.
   */
  private void awaitBothJudges(String scheduler) {
    Pod last = RandomCase.pod("last-" + ++lastPods);
    last.getSpec().setSchedulerName(scheduler);
    if (hasDevices()) {
      last.getSpec().setResourceClaims(List.of(claims.claimOnBeacon(beacon, "last-" + lastPods)));
    }
    Aspect.affinityOf(last)
        .setPodAffinity(
            new PodAffinityBuilder()
                .addNewRequiredDuringSchedulingIgnoredDuringExecution()
                .withTopologyKey(BEACON)
                .withNewLabelSelector()
                .addToMatchLabels(BEACON, beacon)
                .endLabelSelector()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .build());
    last.getSpec().getTolerations().add(new TolerationBuilder().withOperator("Exists").build());
    String uid = create(last).getMetadata().getUid();
    await("both judges to have seen the cluster")
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                !stock.feasibleNodes(uid).isEmpty()
                    && planner.ask(
                        fit ->
                            fit.knows(uid, beacon)
                                && !fit.nodesFor(uid, FitContext.NOW).isEmpty()));
  }

  private void clear() {
    Labels.NAMESPACES
        .keySet()
        .forEach(name -> client.pods().inNamespace(name).withGracePeriod(0).delete());
    client.nodes().delete();
    if (hasDevices()) {
      client.resources(ResourceClaim.class).inNamespace("red").delete();
      client.resources(ResourceClaimTemplate.class).inNamespace("red").delete();
      Stream.of(ResourceSlice.class, DeviceClass.class, DeviceTaintRule.class)
          .forEach(kind -> client.resources(kind).delete());
    }
    for (HasMetadata object : standing) {
      if (!(object instanceof Node || object instanceof Pod || isAboutDevices(object))) {
        // No controller is there to take a finalizer off.
        client.resource(object).patch(MERGE, "{\"metadata\":{\"finalizers\":null}}");
        client.resource(object).delete();
      }
    }
    stock.forget();
    uids.clear();
  }

  private <T extends HasMetadata> List<T> createAll(List<T> objects) {
    return objects.parallelStream().map(this::create).toList();
  }

  private <T extends HasMetadata> T create(T object) {
    T stored = client.resource(object).create();
    if (object instanceof Pod pod) {
      claims.makeClaimsOf((Pod) stored, standing);
      Later.carryOut(pod, client);
    } else if (object instanceof PersistentVolume || object instanceof PersistentVolumeClaim) {
      // The API server drops the status of a new one.
      String whole = client.getKubernetesSerialization().asJson(object);
      client.resource(object).subresource("status").patch(MERGE, whole);
    }
    return stored;
  }
}
