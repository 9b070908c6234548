package dev.berth.cluster.fit;

import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimConsumerReference;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** Claims for the devices of {@link Slices}: allocated to residents, and wanted by probes. */
final class Devices implements Aspect {
  private static final int CLAIMS = 40;
  private static final int TEMPLATES = 5;

  private record Allocated(ResourceClaim claim, Slices.Offer first) {}

  private final Draw draw;
  private final DeviceLayout layout;
  private final Slices slices;
  private final List<String> nodeNames = new ArrayList<>();
  private final Map<String, Integer> pluginGpusLeft = new HashMap<>();
  private final List<Allocated> allocated = new ArrayList<>();
  private final Set<String> endingInErrors = new HashSet<>();

  Devices(Draw draw, DeviceLayout layout) {
    this.draw = draw;
    this.layout = layout;
    slices = new Slices(draw, layout);
  }

  @Override
  public void vary(Node node) {
    String name = node.getMetadata().getName();
    Map<String, Quantity> offer = node.getStatus().getAllocatable();
    nodeNames.add(name);
    if (draw.percent(85)) {
      slices.addOn(name);
      if (draw.percent(60)) {
        offer.remove(FakeNode.GPU);
      }
    }
    if (layout == DeviceLayout.GATED) {
      // kube-scheduler 1.34 takes this for a device plugin, and later ones do not.
      offer.remove(FakeNode.GPU, new Quantity("0"));
    }
    if (offer.containsKey(FakeNode.GPU)) {
      pluginGpusLeft.put(name, offer.get(FakeNode.GPU).getNumericalAmount().intValue());
    }
  }

  @Override
  public List<HasMetadata> objects(List<Node> nodes) {
    slices.addAcross(nodeNames);
    List<HasMetadata> objects = new ArrayList<>(slices.objects);
    Set<List<String>> given = new HashSet<>();
    for (Slices.Offer offer : slices.offers) {
      if (given.add(List.of(offer.driver(), offer.pool(), offer.name()))) {
        for (int i = isShareable(offer) ? 2 : 1;
            i > 0 && draw.percent(isShareable(offer) ? 60 : 30);
            i--) {
          objects.add(allocate(offer));
        }
      }
    }
    for (int i = 0; i < CLAIMS; i++) {
      objects.add(
          Manifests.read(
              "{metadata: {namespace: red, name: wish-%d}, spec: %s}"
                  .formatted(i, requestsOf("wish-" + i)),
              ResourceClaim.class));
    }
    for (int i = 0; i < TEMPLATES; i++) {
      objects.add(
          Manifests.read(
              "{metadata: {namespace: red, name: template-%d}, spec: {spec: %s}}"
                  .formatted(i, requestsOf("template-" + i)),
              ResourceClaimTemplate.class));
    }
    return objects;
  }

  private boolean isShareable(Slices.Offer offer) {
    return layout == DeviceLayout.GATED && offer.driver().equals(Slices.NIC);
  }

  private String requestsOf(String name) {
    DeviceRequests requests = new DeviceRequests(draw, layout);
    if (requests.mayEndInAnError(slices)) {
      endingInErrors.add(name);
    }
    return requests.yaml();
  }

  private ResourceClaim allocate(Slices.Offer offer) {
    String term =
        offer.reach().isEmpty() || Slices.isTerm(offer.reach())
            ? offer.reach()
            : "{matchFields: [{key: metadata.name, operator: In, values: ["
                + offer.reach()
                + "]}]}";
    ResourceClaim claim =
        Manifests.read(
            """
        metadata: {namespace: red, name: held-%1$d}
        spec: {devices: {requests: [{name: r, exactly: {deviceClassName: %2$s, adminAccess: %3$s}}]}}
        status:
          allocation:
            devices: {results: [{request: r, driver: %4$s, pool: %5$s, device: %6$s, adminAccess: %3$s, %7$s}]}
            nodeSelector: %8$s
        """
                .formatted(
                    allocated.size(),
                    offer.deviceClass(),
                    draw.percent(12) ? true : null,
                    offer.driver(),
                    offer.pool(),
                    offer.name(),
                    isShareable(offer)
                        ? "shareID: %s, consumedCapacity: {bandwidth: %s}"
                            .formatted(new UUID(1, allocated.size()), draw.oneOf("1G", "3G", "4G"))
                        : "",
                    term.isEmpty() ? null : "{nodeSelectorTerms: [" + term + "]}"),
            ResourceClaim.class);
    allocated.add(new Allocated(claim, offer));
    return claim;
  }

  @Override
  public void vary(Pod pod) {
    if (Aspect.isProbe(pod)) {
      varyProbe(pod);
    } else {
      varyResident(pod);
    }
  }

  /** A resident has no more GPUs than its node could have given it. */
  private void varyResident(Pod pod) {
    String node = pod.getSpec().getNodeName();
    dropGpus(pod.getSpec().getInitContainers());
    dropGpus(pod.getSpec().getContainers());
    if (pluginGpusLeft.getOrDefault(node, 0) > 0 && draw.percent(50)) {
      pluginGpusLeft.merge(node, -1, Integer::sum);
      askForGpus(pod.getSpec().getContainers().get(0), 1);
    }
    List<Allocated> nearby =
        allocated.stream()
            .filter(
                it -> it.first().reach().equals(node) || !nodeNames.contains(it.first().reach()))
            .toList();
    if (nearby.isEmpty() || !pod.getMetadata().getNamespace().equals("red") || draw.percent(20)) {
      return;
    }
    Allocated its = draw.among(nearby);
    ResourceClaim claim = its.claim();
    String name = pod.getMetadata().getName();
    if (couldServeAPlainRequest(its, node) && draw.percent(60)) {
      allocated.remove(its);
      askForGpus(pod.getSpec().getContainers().get(0), 1);
      claim
          .getMetadata()
          .setAnnotations(Map.of("resource.kubernetes.io/extended-resource-claim", "true"));
      claim
          .getMetadata()
          .setOwnerReferences(
              List.of(
                  new OwnerReferenceBuilder()
                      .withApiVersion("v1")
                      .withKind("Pod")
                      .withName(name)
                      .withController(true)
                      .build()));
    } else {
      pod.getSpec()
          .setResourceClaims(
              List.of(new PodResourceClaim("held", claim.getMetadata().getName(), null)));
    }
    claim
        .getStatus()
        .getReservedFor()
        .add(new ResourceClaimConsumerReference(null, name, "pods", null));
  }

  private boolean couldServeAPlainRequest(Allocated its, String node) {
    return layout == DeviceLayout.GATED
        && its.first().deviceClass().equals(Slices.GPU)
        && !pluginGpusLeft.containsKey(node)
        && its.claim().getStatus().getReservedFor().isEmpty()
        && its.claim().getSpec().getDevices().getRequests().get(0).getExactly().getAdminAccess()
            == null;
  }

  private void varyProbe(Pod pod) {
    boolean devicesAlone = draw.percent(55);
    if (devicesAlone) {
      PodSpec bare = RandomCase.pod("").getSpec();
      bare.setSchedulingGates(pod.getSpec().getSchedulingGates());
      bare.setTolerations(List.of(new TolerationBuilder().withOperator("Exists").build()));
      pod.setSpec(bare);
      pod.getMetadata().setNamespace("red");
    }
    PodSpec spec = pod.getSpec();
    if (devicesAlone && draw.percent(layout == DeviceLayout.GATED ? 25 : 10)) {
      askForGpus(spec.getContainers().get(0), draw.between(1, 3));
    } else if (devicesAlone || draw.percent(40)) {
      addClaims(spec);
    }
    if (layout == DeviceLayout.GATED) {
      spec.setSchedulerName(Stage.GATED_SCHEDULER);
      // kube-scheduler 1.34 claims devices for these besides the other containers', and beside any
      // claim of the pod's own it does so even where a device plugin serves the request.
      dropGpus(spec.getInitContainers());
      dropGpus(spec.getResourceClaims().isEmpty() ? List.of() : spec.getContainers());
    }
  }

  private void addClaims(PodSpec spec) {
    List<String> sources = draw.several(1, draw.percent(35) ? 2 : 1, this::source);
    spec.setResourceClaims(
        sources.stream()
            .map(
                it ->
                    it.startsWith("template-")
                        ? new PodResourceClaim(it, null, it)
                        : new PodResourceClaim(it, it, null))
            .toList());
    if (sources.stream().anyMatch(endingInErrors::contains)) {
      spec.setNodeSelector(Map.of(Labels.HOST, draw.among(nodeNames)));
    }
  }

  /** The last number of each range names what does not exist. */
  private String source() {
    if (!allocated.isEmpty() && draw.percent(12)) {
      return draw.among(allocated).claim().getMetadata().getName();
    }
    return draw.percent(12)
        ? "template-" + draw.between(0, TEMPLATES)
        : "wish-" + draw.between(0, CLAIMS);
  }

  private static void askForGpus(Container container, int count) {
    container.setResources(
        new ResourceRequirementsBuilder(container.getResources())
            .addToLimits(FakeNode.GPU, new Quantity(Integer.toString(count)))
            .build());
  }

  private static void dropGpus(List<Container> containers) {
    containers.stream()
        .map(Container::getResources)
        .filter(Objects::nonNull)
        .forEach(it -> it.getLimits().remove(FakeNode.GPU));
  }
}
