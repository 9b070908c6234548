package dev.berth.kube.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceSelector.Match;
import dev.berth.core.model.devices.DeviceSelector.Verdict;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In an expression, {@code GPU} stands for the attributes of NVIDIA's driver. */
class CelSelectorTest {
  static final Device H100 = gpu("NVIDIA H100 80GB HBM3", (80L << 30) * 1000);

  private static final String TOO_COSTLY = "more work than Berth allows";

  private static Device gpu(String product, long memory) {
    return new Device(
        "gpu.nvidia.com",
        "gpu-0",
        Map.of(
            "gpu.nvidia.com/type",
            "gpu",
            "gpu.nvidia.com/uuid",
            "GPU-6f1c2a90-3b7e-4d15-9a44-0c8e5d27b3f1",
            "gpu.nvidia.com/productName",
            product,
            "gpu.nvidia.com/brand",
            "Nvidia",
            "gpu.nvidia.com/architecture",
            "Hopper",
            "gpu.nvidia.com/index",
            3L,
            "gpu.nvidia.com/healthy",
            true,
            "gpu.nvidia.com/cudaComputeCapability",
            new Device.Version("9.0.0"),
            "gpu.nvidia.com/driverVersion",
            new Device.Version("570.86.15"),
            "resource.kubernetes.io/pcieRoot",
            "pci0000:10"),
        Map.of("memory", Capacity.of(memory), "example.com/share", Capacity.of(500)),
        false,
        Map.of(),
        List.of(),
        "n1",
        null,
        false);
  }

  static CelSelector selector(String expression) {
    return CelSelector.of(
        expression
            .replace("GPU.", "device.attributes['gpu.nvidia.com'].")
            .replace("MEMORY", "device.capacity['gpu.nvidia.com'].memory"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "device.driver == 'gpu.nvidia.com' && GPU.type == 'gpu'",
        "GPU.productName.lowerAscii().matches('^.*h100.*$')",
        "GPU.uuid.matches('^GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$')",
        "GPU.productName.matches('(?i)h100') && !GPU.productName.contains('PCIe')",
        "GPU.index in [1, 3] && GPU.index > 2.5 && !(GPU.architecture in ['Ampere'])",
        "GPU.healthy",
        "!device.allowMultipleAllocations",
        "device.attributes['resource.kubernetes.io'].pcieRoot.startsWith('pci')",
        "cel.bind(gpu, device.attributes['gpu.nvidia.com'], gpu.healthy && gpu['index'] == 3)",
        "cel.bind(it, device, it.driver.endsWith('.com') && has(it.capacity))",
        // A domain that the device lacks.
        "size(device.attributes['gpu.amd.com']) == 0 && device.capacity['gpu.amd.com'] == {}",
        "!('gpu.amd.com' in device.attributes) && 'gpu.nvidia.com' in device.attributes",
        "!has(device.attributes['gpu.amd.com'].type) && has(GPU.type)",
        "'type' in device.attributes['gpu.nvidia.com'] && 3 in dyn([3u])",
        "GPU.?profile.orValue('whole') == 'whole' && GPU.?type == optional.of('gpu')",
        "GPU.profile == '1g.10gb' || GPU.type == 'gpu'",
        // Quantities.
        "MEMORY.compareTo(quantity('40Gi')) >= 0 && MEMORY.isLessThan(quantity('86G'))",
        "MEMORY.isGreaterThan(quantity('85G')) && MEMORY == quantity('81920Mi')",
        "MEMORY.asInteger() == 85899345920 && MEMORY in [quantity('80Gi')]",
        "device.capacity['example.com'].share == quantity('0.5')",
        "!device.capacity['example.com'].share.isInteger()",
        "quantity('1k').add(24).sub(quantity('1Ki')).compareTo(quantity('0')) == 0",
        "quantity('1').sub(3).add(quantity('500m')).asApproximateFloat() == -1.5",
        "sign(quantity('-1n')) == -1 && quantity('0.1n') == quantity('1n')",
        "quantity('1e3') == quantity('1k') && quantity('1E') == quantity('1E+18')",
        "['1.5k', '99Ti', '+7', '1e2'].all(it, quantity(it).isInteger())",
        "['1000m', '1.0', '1.5Gi', '100Ti', '10E'].all(it, !quantity(it).isInteger())",
        "['', '1K', '1 Gi', '1gi', '1.2.3', '1e', 'one'].all(it, !isQuantity(it))",
        // Versions.
        "GPU.cudaComputeCapability.compareTo(semver('8.0.0')) == 1",
        "GPU.driverVersion.isGreaterThan(semver('570.9.0'))",
        "GPU.driverVersion == semver('570.86.15+b7') && GPU.driverVersion != '570.86.15'",
        "cel.bind(v, GPU.driverVersion, [v.major(), v.minor(), v.patch()] == [570, 86, 15])",
        "cel.bind(all, ['1.0.0-2', '1.0.0-10', '1.0.0-a', '1.0.0-a.1', '1.0.0-a.b', '1.0.0'],"
            + " all.all(i, it, i == 0 || semver(all[i - 1]).isLessThan(semver(it))))",
        "semver('v09', true) == semver('9.0.0') && isSemver('1.02.00-rc', true)",
        "['1.2', 'v1.2.3', '1.02.3', '1.2.3-', '1.2.3-01', '1.2.3+'].all(it, !isSemver(it))",
        "!isSemver('1.2-rc', true)",
        // The other libraries.
        "GPU.productName.split(' ')[1] == 'H100' && GPU.productName.indexOf('H') == 7",
        "GPU.productName.find('[0-9]+GB') == '80GB' && GPU.type.find('x') == ''",
        "GPU.productName.findAll('[0-9]+') == ['100', '80', '3']",
        "'a1'.findAll('[0-9]*') == ['', '1'] && '123'.findAll('.', 2) == ['1', '2']",
        "'%s-%d'.format([GPU.type, GPU.index]).replace('-', '') == ['gpu', '3'].join('')",
        "sets.contains(['gpu', 'mig'], [GPU.type]) && lists.range(3).reverse() == [2, 1, 0]",
        "[3, 1, 3].sum() == 7 && [3, 1].min() == 1 && ['a', 'b'].max() == 'b'",
        "[1, 2].isSorted() && [3, 1, 3].lastIndexOf(3) == 2 && dyn([3, 1]).indexOf(1) == 1",
        "device.attributes.exists(domain, its, 'pcieRoot' in its)",
        "device.attributes['gpu.nvidia.com'].filter(name, name.endsWith('Version')).size() == 1",
        "{'a': 1}.transformMap(key, value, value + 1) == {'a': 2}"
      })
  void matchesAndItsOppositeDiffers(String expression) {
    Match match = selector(expression).test(H100);

    assertThat(match.verdict()).as(match.cause()).isEqualTo(Verdict.MATCHES);
    assertThat(selector("!(" + expression + ")").test(H100).verdict()).isEqualTo(Verdict.DIFFERS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          GPU.profile == '1g.10gb'; profile
          device.attributes['gpu.amd.com'].type == 'gpu'; type
          GPU.driverVersion == '570.86.15'; only be compared with semver
          GPU.type.isGreaterThan(semver('1.0.0')); isGreaterThan
          quantity(GPU.type).isInteger(); not a quantity: 'gpu'
          semver(GPU.type).major() == 1; not a version: 'gpu'
          quantity('1.5').asInteger() == 1; not an integer
          GPU.type; neither true nor false
          GPU.type.matches('(' + GPU.type); missing closing
          """)
  void failsOnADeviceWithItsCause(String expression, String cause) {
    CelSelector selector = selector(expression);

    Match match = selector.test(H100);

    assertThat(match.verdict()).isEqualTo(Verdict.FAILS);
    assertThat(match.cause()).contains(cause).doesNotContain("evaluation error");
    assertThat(selector.doubt()).isNull();
  }

  @Test
  void aCauseIsOneShortLine() {
    Match match =
        selector("isSemver('') || semver('\\n" + "x".repeat(500) + "') == semver('1.0.0')")
            .test(H100);

    assertThat(match.cause()).startsWith("not a version").hasSize(120).doesNotContain("\n");
  }

  /** {@code step} makes each variable from the one before it, {@code @}. */
  private static String chain(String first, String step, int length) {
    return IntStream.range(0, length)
            .mapToObj(i -> "cel.bind(v%d, %s, ".formatted(i + 1, step.replace("@", "v" + i)))
            .collect(Collectors.joining("", "cel.bind(v0, " + first + ", ", ""))
        + "size(v%d) > 0".formatted(length)
        + ")".repeat(length + 1);
  }

  static Stream<Arguments> beyondBerth() {
    String text = "'" + "a".repeat(4000) + "'";
    return Stream.of(
        arguments("device.driver ==", ""),
        arguments("device.drver == 'a'", "drver"),
        arguments("device.driver", "bool"),
        arguments("ip('10.0.0.1').family() == 4", "'ip'"),
        arguments("[duration('1s')].sum() > duration('0s')", "sums only"),
        arguments("'" + "a".repeat(11_000) + "' == ''", "size"),
        arguments("[" + "1,".repeat(3000) + "1].size() > 0", "limit"),
        arguments(
            "(".repeat(1000)
                + "true"
                + ")".repeat(1000)
                + " && "
                + "[".repeat(500)
                + "]".repeat(500)
                + " == []",
            "limit"),
        arguments(chain("1", "{@: @}", 40), "more than 4 maps"),
        arguments(chain("'ab'", "@ + @", 40), TOO_COSTLY),
        arguments(chain("[1]", "[@, @]", 40), TOO_COSTLY),
        arguments(chain("[1]", "@ + @", 40), TOO_COSTLY),
        arguments(chain("'aaaa'", "@.replace('a', @)", 8), TOO_COSTLY),
        arguments("size(%s.split('').join(%s)) > 0".formatted(text, text), TOO_COSTLY),
        arguments("lists.range(2000000000).size() > 0 || true", TOO_COSTLY),
        arguments("cel.bind(r, lists.range(50), r.all(a, r.all(b, r.all(c, true))))", TOO_COSTLY),
        arguments("lists.range(500).all(it, it / 0 == 1 || true)", TOO_COSTLY),
        arguments("lists.range(500).all(it, GPU.profile == 1)", TOO_COSTLY),
        arguments("lists.range(500).all(it, (dyn(1) ? true : false) || true)", TOO_COSTLY),
        arguments("cel.bind(l, lists.range(9000), lists.range(99).all(i, l[0] == 0))", TOO_COSTLY),
        arguments("lists.range(2000).distinct().size() > 0", TOO_COSTLY),
        arguments("sets.equivalent(lists.range(2000), lists.range(2000))", TOO_COSTLY),
        arguments("'%.999999999f'.format([1.0]) == ''", TOO_COSTLY),
        arguments("quantity('1e999999999').add(1).isInteger()", TOO_COSTLY),
        arguments("GPU.type.matches('((a{1000}){1000}){1000}')", TOO_COSTLY),
        arguments("matches(GPU.type, '((a{1000}){1000}){1000}')", TOO_COSTLY),
        arguments("GPU.type.find('((a{1000})\\\\Q\\\\E{1000})\\\\Q\\\\E{1000}') == ''", TOO_COSTLY),
        arguments("GPU.type.matches('((a{1000}){1000})' + '{1000}')", TOO_COSTLY),
        arguments(text + ".matches('(a?){900}b')", TOO_COSTLY),
        arguments("GPU.type.matches('(?i)\\u1c80')", "ignores case"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("beyondBerth")
  void whatIsBeyondBerthIsUnknownAndNotPaidForAgain(String expression, String cause) {
    CelSelector selector = selector(expression);

    Match first = selector.test(H100);
    Match second = selector.test(H100);

    assertThat(first.verdict()).as(first.cause()).isEqualTo(Verdict.UNKNOWN);
    assertThat(first.cause()).contains(cause).hasSizeBetween(1, 120).isEqualTo(selector.doubt());
    assertThat(first.steps()).isGreaterThan(500);
    assertThat(second.verdict()).isEqualTo(Verdict.UNKNOWN);
    assertThat(second.steps()).isLessThan(10);
  }

  @Test
  void aCapacityThatWasCutOffIsNotCompared() {
    CelSelector selector = selector("MEMORY.isGreaterThan(quantity('40Ti'))");

    assertThat(selector.test(H100).verdict()).isEqualTo(Verdict.DIFFERS);
    assertThat(selector.test(gpu("vast", CelSelector.MOST_CAPACITY)).verdict())
        .isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void theLongestListsOfDevicesAreWithinTheBounds() {
    List<String> uuids = IntStream.range(0, 240).mapToObj("'GPU-%032d'"::formatted).toList();
    String anyOf =
        uuids.stream().limit(110).map(it -> "GPU.uuid == " + it).collect(Collectors.joining("||"));

    assertThat(selector("GPU.uuid in " + uuids).test(H100).verdict()).isEqualTo(Verdict.DIFFERS);
    assertThat(selector(anyOf).test(H100).verdict()).isEqualTo(Verdict.DIFFERS);
  }

  @Test
  void equalExpressionsShareOneProgramWhichTheFirstTestPaysFor() {
    String expression = "GPU.productName.endsWith('L40S')";
    CelSelector selector = selector(expression);

    Match first = selector.test(H100);
    Match second = selector(expression).test(H100);

    assertThat(selector(expression)).isSameAs(selector).isNotEqualTo(selector(expression + " "));
    assertThat(first.steps()).isGreaterThan(10 * second.steps());
    assertThat(selector.test(H100)).isEqualTo(second);
  }

  @Test
  void threadsShareASelector() {
    CelSelector selector = selector("[1, 2].all(it, int(GPU.productName) % it == 0)");

    assertThat(
            IntStream.range(0, 2000)
                .parallel()
                .filter(i -> selector.test(gpu("" + i, 0)).verdict() == Verdict.MATCHES))
        .hasSize(1000)
        .allMatch(i -> i % 2 == 0);
  }
}
