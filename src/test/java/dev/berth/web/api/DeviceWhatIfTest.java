package dev.berth.web.api;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static dev.berth.web.api.ApiRig.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.plan.Planner;
import dev.berth.kube.devices.CelSelector;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.Essentials;
import dev.berth.web.api.ApiRig.Answer;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One node has two GPUs in a slice, of 40Gi and 80Gi. The guest has a pod on each, and the owner is
 * guaranteed two.
 */
@QuarkusTest
class DeviceWhatIfTest implements PlannerSource {
  private static final String CLASS = "gpu.nvidia.com";
  private static final String VICTIMS = "/queues/owner/victims?requests=";
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: train}
      spec:
        schedulerName: berth
        resourceClaims: [{name: gpu, resourceClaimTemplateName: small}]
        containers: [{name: main, resources: {claims: [{name: gpu}]}}]
      ---
      """;
  private static final String TEMPLATE =
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      metadata: {name: small}
      spec:
        spec:
          devices:
            config: [{opaque: {driver: gpu.nvidia.com, parameters: {token: hunter2}}}]
            requests:
            - name: gpu
              exactly:
                deviceClassName: gpu.nvidia.com
                selectors:
                - cel: {expression: "device.capacity['gpu.nvidia.com'].memory.isLessThan(quantity('50Gi'))"}
      ---
      """;

  private final PlannerRig rig = new PlannerRig();
  private ApiRig api;

  @Override
  public synchronized <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return CompletableFuture.completedFuture(query.apply(rig.planner));
  }

  @BeforeEach
  void serve() {
    rig.planner.putQueue(queue("owner", gpus(2), Resources.NONE));
    rig.nodes(node("dra", "r1", cpus(8)));
    putClass(CLASS, null);
    rig.planner.putDevices(
        new ResourceSlice("s", CLASS, "dra", 1, 1, List.of(gpu(40), gpu(80)), Map.of()));
    borrow(40);
    borrow(80);
    rig.after(Duration.ofSeconds(2));
    api = new ApiRig(this);
  }

  @AfterEach
  void close() {
    api.close();
  }

  private void putClass(String name, String extendedResource) {
    rig.planner.putDevices(
        new DeviceFact.DeviceClass(
            name, List.of(CelSelector.of("device.driver == 'gpu.nvidia.com'")), extendedResource));
  }

  private static Device gpu(long gibibytes) {
    Map<String, Capacity> memory = Map.of("memory", Capacity.of((gibibytes << 30) * 1000));
    return new Device(
        CLASS,
        "gpu-" + gibibytes,
        Map.of(),
        memory,
        false,
        Map.of(),
        List.of(),
        "dra",
        null,
        false);
  }

  private static Constraints claiming(String source, boolean template) {
    return Constraints.NONE.claiming(List.of(new Constraints.DeviceClaim("gpu", source, template)));
  }

  private void borrow(int gibibytes) {
    String name = "on-" + gibibytes;
    var pod = pod(name, cpus(1)).in("guest").on("dra").constrained(claiming(name, false));
    var result =
        new ResourceClaim.Result(new Device.Id(CLASS, "dra", "gpu-" + gibibytes), CLASS, null);
    rig.planner.putDevices(
        ResourceClaim.of(new ResourceClaim.Id("guest", name), ClaimSpec.of(CLASS, 1), null)
            .with(
                new ResourceClaim.Allocation(List.of(result), null),
                List.of(pod.info().ref().uid())));
    rig.add(pod);
  }

  /** In the form in which the command sends them. */
  private Answer send(String manifests) {
    String body = Essentials.toSend(ManifestReader.read("app.yaml", manifests.getBytes(UTF_8)));
    assertThat(body).doesNotContain("hunter2");
    return api.send(HttpMethod.POST, "/what-if?namespace=owner", body).join();
  }

  private JsonNode ask(String manifests) {
    Answer answer = send(manifests);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json();
  }

  private static String outcomeOf(JsonNode answer) {
    return answer.at("/workloads/0/outcome").asText()
        + " "
        + answer.get("evictions").findValuesAsText("pod").stream().sorted().toList();
  }

  @Test
  void theVictimIsThePodWithTheDeviceThatTheTemplateSelects() {
    assertThat(outcomeOf(ask(POD + TEMPLATE))).isEqualTo("Starts [on-40]");
    assertThat(outcomeOf(ask(POD + TEMPLATE.replace("isLessThan", "isGreaterThan"))))
        .isEqualTo("Starts [on-80]");
    assertThat(ask(POD).at("/workloads/0/reason").asText()).isEqualTo("DeviceClaim");
  }

  @Test
  void aPodThatWaitsForTheTemplateGetsItsClaim() {
    rig.add(pod("early", cpus(1)).in("owner").constrained(claiming("small", true))).plan();

    assertThat(ask(TEMPLATE).get("evictions").findValuesAsText("pod")).containsExactly("on-40");
  }

  @Test
  void aClassAndAClaimInTheFileCountButAClaimThatExistsStays() {
    String manifests =
        POD.replace("TemplateName: small", "Name: mine")
            + """
            apiVersion: resource.k8s.io/v1
            kind: DeviceClass
            metadata: {name: large}
            spec:
              selectors: [{cel: {expression: "device.capacity['gpu.nvidia.com'].memory == quantity('80Gi')"}}]
            ---
            apiVersion: resource.k8s.io/v1
            kind: ResourceClaim
            metadata: {name: mine}
            spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: large}}]}}
            """;
    rig.planner.putQueue(
        queue(
            "owner",
            gpus(2).plus(Resources.of("deviceclass.resource.kubernetes.io/large", 1)),
            Resources.NONE));
    rig.plan();
    assertThat(outcomeOf(ask(manifests))).isEqualTo("Starts [on-80]");

    rig.planner.putDevices(
        ResourceClaim.of(new ResourceClaim.Id("owner", "mine"), ClaimSpec.of(CLASS, 2), null));
    rig.plan();
    assertThat(outcomeOf(ask(manifests))).isEqualTo("Starts [on-40, on-80]");
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          isLessThan | isLesThan | app.yaml:21: ResourceClaimTemplate small: spec.spec.devices.requests[0].exactly.selectors[0].cel.expression is no selector that Berth can evaluate: undeclared reference to 'isLesThan'
          '50Gi')) | '50Gi') | app.yaml:21:
          deviceClassName: gpu.nvidia.com | count: 1 | exactly.deviceClassName is missing
          selectors: | selector: | Did you mean selectors?
          - name: gpu | - firstAvailable: [] | requests[0].name is missing
          resourceClaimTemplateName: small | resourceClaimName: '' | app.yaml:6: Pod train: spec.resourceClaims[0] needs either
          """)
  void aMistakeIsNamed(String right, String wrong, String problem) {
    assertRefused(send((POD + TEMPLATE).replace(right, wrong)), 400, problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {name: a} | needs either exactly or firstAvailable
          {name: a, exactly: {deviceClassName: c, allocationMode: Some}} | must be ExactCount or All
          {name: a, exactly: {deviceClassName: c, allocationMode: All, count: 2}} | must be left out
          {name: a, firstAvailable: [{name: b, deviceClassName: c, count: -1}]} | must be above zero
          {name: a, exactly: {deviceClassName: c, selectors: [{}]}} | cel.expression is missing
          """)
  void aRequestThatTheApiServerWouldRefuseIsRefused(String request, String problem) {
    String claim =
        """
        apiVersion: resource.k8s.io/v1
        kind: ResourceClaim
        metadata: {name: mine}
        spec: {devices: {requests: [%s]}}
        """;

    assertRefused(send(claim.formatted(request)), 400, problem);
  }

  @Test
  void aNoteSaysThatClaimsAreNotJudgedWithoutTheApi() {
    rig.planner.putDevices(new DeviceFact.Unserved("resourceclaims"));
    rig.plan();

    assertThat(ask(POD).get("notes").toString()).contains("claims are not judged");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = GPU)
  void theNextVictimsAreFoundWhereGpusAreOnlyInSlices(String extendedResource) {
    putClass(CLASS, extendedResource);
    rig.plan();

    JsonNode answer = api.get(VICTIMS + GPU + "=1&pods=2");

    assertThat(outcomeOf(answer)).isEqualTo("Starts [on-40, on-80]");
    assertThat(answer.get("notes")).hasSize(extendedResource == null ? 1 : 0);
    assertThat(outcomeOf(api.get(VICTIMS + GPU + "=9999999999"))).isEqualTo("Waits []");
    assertRefused(api.call(VICTIMS + "nvidia.com/gpus=1"), 400, GPU);
  }

  @Test
  void onAMixedClusterTheRequestTakesTheFormThatEvictsLeast() {
    rig.nodes(node("plugin", "r1", cpus(8).plus(gpus(1)))).plan();

    JsonNode one = api.get(VICTIMS + GPU + "=1");
    JsonNode two = api.get(VICTIMS + GPU + "=2");

    assertThat(outcomeOf(one)).isEqualTo("Starts []");
    assertThat(one.get("notes")).isEmpty();
    assertThat(outcomeOf(two)).isEqualTo("Starts [on-40, on-80]");
    assertThat(two.get("notes").toString()).contains("a claim for the DeviceClass gpu.nvidia.com");
  }

  @Test
  void aClassIsAskedForByItsOwnResource() {
    String resource = "deviceclass.resource.kubernetes.io/any";
    putClass("any", null);
    rig.planner.putQueue(queue("owner", gpus(2).plus(Resources.of(resource, 2)), Resources.NONE));
    rig.plan();

    assertThat(outcomeOf(api.get(VICTIMS + resource + "=2"))).isEqualTo("Starts [on-40, on-80]");
  }
}
