package dev.berth.core.model;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcesTest {
  @Test
  void subtractingWhatWasAddedLeavesAnEqualVector() {
    Resources fpga = Resources.of("example.com/fpga", 2);

    assertThat(cpus(1).plus(gpus(1)).plus(fpga).minus(gpus(1)))
        .isEqualTo(fpga.plus(cpus(1)))
        .hasSameHashCodeAs(fpga.plus(cpus(1)));
  }

  @Test
  void anOvercommittedResourceDoesNotKeepOutAPodThatAsksForNoneOfIt() {
    Resources room = cpus(4).minus(gpus(1));

    assertThat(cpus(2).copiesIn(room, 10)).isEqualTo(2);
    assertThat(cpus(5).plus(gpus(1)).shortfallIn(room)).isEqualTo(cpus(1).plus(gpus(2)));
  }

  @Test
  void aHugeSumNeverWrapsRoundToFit() {
    Resources huge = gpus(Long.MAX_VALUE - 1);

    assertThat(huge.plus(huge).fitsIn(gpus(8))).isFalse();
    assertThat(huge.times(3).fitsIn(gpus(8))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "cpu, 1500, 1500m",
    "cpu, 2000, 2",
    "memory, 4294967296, 4Gi",
    "memory, 1000, 1000",
    "nvidia.com/gpu, 1024, 1024"
  })
  void printsAmountsAsKubernetesQuantities(String resource, long amount, String text) {
    assertThat(Resources.format(resource, amount)).isEqualTo(text);
  }

  @Test
  void sumsAreThoseOfEachResourceByItself() {
    Random random = new Random(1);
    List<String> names = List.of(Resources.CPU, Resources.PODS, "a.com/x", "b.com/y", "c.com/z");
    for (int round = 0; round < 2_000; round++) {
      Map<String, Long> left = new HashMap<>();
      Map<String, Long> right = new HashMap<>();
      Map<String, Long> sum = new HashMap<>();
      for (String name : names) {
        left.put(name, random.nextLong(-2, 3));
        right.put(name, random.nextLong(-1, 2));
        sum.put(name, left.get(name) + right.get(name));
      }
      Resources first = Resources.of(left);

      assertThat(first.plus(Resources.of(right))).isEqualTo(Resources.of(sum));
      assertThat(Resources.of(sum).minus(Resources.of(right))).isEqualTo(first);
      names.forEach(name -> assertThat(first.get(name)).isEqualTo(left.get(name)));
    }
  }
}
