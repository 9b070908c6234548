package dev.berth.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableAmountsTest {
  @ParameterizedTest(name = "{0}={1}")
  @CsvSource({
    "memory, 82463372083, 76.8Gi",
    "memory, 32879468Ki, 31.36Gi",
    "memory, 274877906943, 256Gi",
    "memory, 9223372036854775807, 8388608Ti",
    "ephemeral-storage, 1000000, 976.56Ki",
    "memory, 1500Mi, 1500Mi",
    "memory, 25%-4Gi, 25%-4Gi",
    "cpu, 100000, 100000",
    "pods, 550000, 550000",
    "example.com/widget, 1000000, 1000000"
  })
  void onlyLongNumbersOfBytesAreRounded(String resource, String exact, String shown) {
    assertThat(TableAmounts.rounded(resource, exact)).isEqualTo(shown);
  }
}
