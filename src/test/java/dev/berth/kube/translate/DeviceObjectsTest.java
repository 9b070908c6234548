package dev.berth.kube.translate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.kube.devices.CelSelector;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceObjectsTest {
  private static final long GI = (1L << 30) * 1000;

  private static ResourceSlice slice(String fields) {
    return DeviceSlices.slice(
        Manifests.read(
            """
            metadata: {name: s}
            spec: {driver: gpu.nvidia.com, pool: {name: p, generation: 3, resourceSliceCount: 2}, %s}
            """
                .formatted(fields.replace("\n", " ")),
            io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice.class));
  }

  private static Device device(String fields) {
    return slice("nodeName: n1, devices: [{name: gpu-0, " + fields + "}]").devices().get(0);
  }

  private static ResourceClaim claim(String yaml) {
    return DeviceClaims.claim(
        Manifests.read(yaml, io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim.class));
  }

  private static ClaimSpec spec(String devices) {
    return claim(
            "{metadata: {namespace: lab, name: c}, spec: {devices: "
                + devices.replace("\n", " ")
                + "}}")
        .spec();
  }

  private static Optional<DeviceFact> rule(String spec) {
    return DeviceSlices.taintRule(
        "v1alpha3",
        Manifests.read(
            "{metadata: {name: r}, spec: " + spec.replace("\n", " ") + "}",
            GenericKubernetesResource.class));
  }

  @Test
  void attributesTakeTheDriversDomainAndKeepTheirTypes() {
    Device device =
        device(
            """
            attributes: {type: {string: gpu}, index: {int: 3}, ok: {bool: false},
              driverVersion: {version: 570.86.15}, example.com/root: {string: pci0}, newer: {ints: [1]}},
            capacity: {memory: {value: 80Gi}, example.com/vast: {value: 7Ei}}
            """);

    assertThat(device.attributes())
        .isEqualTo(
            Map.of(
                "gpu.nvidia.com/type",
                "gpu",
                "gpu.nvidia.com/index",
                3L,
                "gpu.nvidia.com/ok",
                false,
                "gpu.nvidia.com/driverVersion",
                new Device.Version("570.86.15"),
                "example.com/root",
                "pci0"));
    assertThat(device.capacity())
        .isEqualTo(
            Map.of(
                "memory", Capacity.of(80 * GI),
                "example.com/vast", Capacity.of(CelSelector.MOST_CAPACITY)));
    assertThat(device.shareable()).isFalse();
    assertThat(device.slowToBind()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          nodeName: n1, devices: [{name: d}]; n1
          allNodes: true, devices: [{name: d}]; n1 n2
          SELECTOR, devices: [{name: d}]; n2
          perDeviceNodeSelection: true, devices: [{name: d, nodeName: n1}]; n1
          perDeviceNodeSelection: true, devices: [{name: d, allNodes: true}]; n1 n2
          perDeviceNodeSelection: true, devices: [{name: d, SELECTOR}]; n2
          devices: [{name: d}]; ''
          """)
  void aDeviceIsInReachOfItsNodes(String fields, String nodes) {
    String selector =
        "nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: is, operator: In, values: [n2]}]}]}";
    Device device = slice(fields.replace("SELECTOR", selector)).devices().get(0);

    List<String> reached =
        Stream.of("n1", "n2")
            .map(it -> "metadata: {name: %s, labels: {is: %s}}".formatted(it, it))
            .map(it -> Nodes.translate(Manifests.read(it, Node.class)))
            .filter(device::isInReachOf)
            .map(NodeInfo::name)
            .toList();

    assertThat(String.join(" ", reached)).isEqualTo(nodes);
  }

  @Test
  void aSliceHasItsPoolAndItsCounters() {
    ResourceSlice slice =
        slice(
            """
            nodeName: n1, sharedCounters: [{name: gpu-0, counters: {memory: {value: 80Gi}}}],
            devices: [{name: mig, consumesCounters: [{counterSet: gpu-0, counters: {memory: {value: 10Gi}}}]}]
            """);

    assertThat(List.of(slice.pool(), slice.generation(), slice.slicesInPool()))
        .isEqualTo(List.of("p", 3L, 2L));
    assertThat(slice.counterSets()).isEqualTo(Map.of("gpu-0", Map.of("memory", 80 * GI)));
    assertThat(slice.devices().get(0).consumes())
        .isEqualTo(Map.of("gpu-0", Map.of("memory", 10 * GI)));
  }

  @Test
  void requestPoliciesTaintsAndBindingConditions() {
    Device device =
        device(
            """
            allowMultipleAllocations: true, bindingConditions: [attached],
            taints: [{key: a, effect: NoExecute}, {key: b, effect: None}, {key: c, value: v, effect: NoSchedule}],
            capacity: {
              ranged: {value: 10, requestPolicy: {default: 2, validRange: {min: 1, max: 7, step: 2}}},
              open: {value: 10, requestPolicy: {default: 1, validRange: {min: 500m}}},
              listed: {value: 10, requestPolicy: {default: 4, validValues: [4, 8]}}}
            """);

    assertThat(device.shareable()).isTrue();
    assertThat(device.slowToBind()).isTrue();
    assertThat(device.taints())
        .map(Taint::toString)
        .containsExactly("a:NoExecute", "c=v:NoSchedule");
    assertThat(device.capacity())
        .isEqualTo(
            Map.of(
                "ranged", new Capacity(10_000, 2000, 1000, 7000, 2000, List.of()),
                "open", new Capacity(10_000, 1000, 500, 10_000, 0, List.of()),
                "listed", new Capacity(10_000, 4000, 0, 10_000, 0, List.of(4000L, 8000L))));
  }

  @Test
  void aClassHasItsSelectorsAndItsPlainResource() {
    DeviceClass given =
        Manifests.read(
            """
            metadata: {name: gpu}
            spec: {extendedResourceName: example.com/gpu, selectors: [{cel: {expression: "true"}}]}
            """,
            DeviceClass.class);

    assertThat(DeviceSlices.deviceClass(given))
        .isEqualTo(
            new DeviceFact.DeviceClass("gpu", List.of(CelSelector.of("true")), "example.com/gpu"));
  }

  @Test
  void taintRules() {
    Taint taint = new Taint("k", "", Taint.Effect.NO_SCHEDULE);

    assertThat(
            rule(
                """
                {taint: {key: k, effect: NoSchedule}, deviceSelector:
                  {deviceClassName: c, driver: d, pool: p, device: x, selectors: [{cel: {expression: "true"}}]}}
                """))
        .contains(
            new DeviceFact.TaintRule(
                "v1alpha3/r", "c", "d", "p", "x", List.of(CelSelector.of("true")), taint));
    assertThat(rule("{taint: {key: k, effect: NoSchedule}}"))
        .contains(new DeviceFact.TaintRule("v1alpha3/r", null, null, null, null, List.of(), taint));
    assertThat(rule("{taint: {key: k, effect: None}, deviceSelector: {}}")).isEmpty();
  }

  @Test
  void requestsGetTheApiServersDefaults() {
    ClaimSpec spec =
        spec(
            """
            {requests: [
              {name: a, exactly: {deviceClassName: gpu, adminAccess: true,
                tolerations: [{key: k}, {operator: Exists, effect: NoExecute}, {key: idle, effect: None}]}},
              {name: b, firstAvailable: [
                {name: all, deviceClassName: gpu, allocationMode: All, selectors: [{cel: {expression: "true"}}]},
                {name: two, deviceClassName: mig, count: 2, capacity: {requests: {memory: 1Gi}}}]}],
             constraints: [{matchAttribute: x/root}, {requests: [b/two], distinctAttribute: x/parent}]}
            """);

    List<Toleration> tolerations =
        List.of(new Toleration("k", "", null), new Toleration(null, null, Taint.Effect.NO_EXECUTE));
    List<DeviceSelector> selectors = List.of(CelSelector.of("true"));
    assertThat(spec.requests()).map(ClaimSpec.Request::name).containsExactly("a", "b");
    assertThat(spec.alternatives())
        .containsExactly(
            new Alternative("a", "gpu", List.of(), 1, true, tolerations, Map.of()),
            new Alternative("b/all", "gpu", selectors, ClaimSpec.ALL, false, List.of(), Map.of()),
            new Alternative("b/two", "mig", List.of(), 2, false, List.of(), Map.of("memory", GI)));
    assertThat(spec.constraints())
        .containsExactly(
            new ClaimSpec.Constraint(Set.of(), "x/root", false),
            new ClaimSpec.Constraint(Set.of("b/two"), "x/parent", true));
  }

  @Test
  void aCountBeyondAnIntStaysLarge() {
    assertThat(
            spec("{requests: [{name: a, exactly: {deviceClassName: gpu, count: 4294967297}}]}")
                .alternatives())
        .map(Alternative::count)
        .containsExactly(1_000_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{requests: [{name: a, exactly: {deviceClassName: gpu, allocationMode: Some}}]}",
        "{requests: [{name: a, exactly: {deviceClassName: gpu, selectors: [{}]}}]}",
        "{requests: [{name: a, exactly: {deviceClassName: gpu}}, {name: empty}]}",
        "{requests: [{name: a, exactly: {deviceClassName: gpu}}], constraints: [{}]}"
      })
  void whatIsNewerThanBerthPutsTheClaimInDoubt(String devices) {
    assertThat(spec(devices).alternatives().flatMap(it -> it.selectors().stream()))
        .singleElement()
        .matches(it -> it.doubt() != null);
  }

  @Test
  void anAllocatedClaim() {
    ResourceClaim claim =
        claim(
            """
            metadata:
              namespace: lab
              name: c
              deletionTimestamp: "2026-01-01T00:00:00Z"
              annotations: {resource.kubernetes.io/extended-resource-claim: "true"}
              ownerReferences: [{uid: other}, {uid: u1, controller: true}]
            spec:
              devices:
                requests:
                - {name: a, exactly: {deviceClassName: gpu}}
                - {name: b, firstAvailable: [{name: x, deviceClassName: gpu}, {name: z, deviceClassName: mig}]}
            status:
              reservedFor: [{resource: pods, uid: u1}, {apiGroup: example.com, resource: pods, uid: u2}]
              allocation:
                nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}
                devices:
                  results:
                  - {request: a, driver: d, pool: p, device: watched, adminAccess: true}
                  - {request: a, driver: d, pool: p, device: whole, consumedCapacity: {memory: 1Gi}}
                  - {request: b/z, driver: d, pool: p, device: part, shareID: s, consumedCapacity: {memory: 1Gi}}
            """);

    assertThat(claim.owner()).isEqualTo("u1");
    assertThat(claim.forPlainRequests()).isTrue();
    assertThat(claim.deleted()).isTrue();
    assertThat(claim.consumers()).containsExactly("u1", "");
    assertThat(claim.allocation().nodes().toString()).contains("n1");
    assertThat(claim.allocation().results())
        .containsExactly(
            new ResourceClaim.Result(new Device.Id("d", "p", "whole"), "gpu", null),
            new ResourceClaim.Result(new Device.Id("d", "p", "part"), "mig", Map.of("memory", GI)));
  }

  @Test
  void aClaimThatAsksForNothing() {
    assertThat(claim("metadata: {namespace: lab, name: c}"))
        .isEqualTo(
            ResourceClaim.of(
                new ResourceClaim.Id("lab", "c"), new ClaimSpec(List.of(), List.of()), null));
  }

  @Test
  void likeClaimsAndLikeDevicesShareTheirParts() {
    String devices = "{requests: [{name: a, exactly: {deviceClassName: gpu}}]}";
    DeviceFact.Template template =
        DeviceClaims.template(
            Manifests.read(
                "{metadata: {namespace: lab, name: t}, spec: {spec: {devices: " + devices + "}}}",
                ResourceClaimTemplate.class));
    String fields = "attributes: {v: {version: 1.2.3}}, capacity: {memory: {value: 80Gi}}";
    Device first = device(fields);
    Device second = device(fields);

    assertThat(spec(devices)).isSameAs(template.spec());
    assertThat(second.capacity()).isSameAs(first.capacity());
    assertThat(second.attributes().get("gpu.nvidia.com/v"))
        .isSameAs(first.attributes().get("gpu.nvidia.com/v"));
  }
}
