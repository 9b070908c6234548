/** The facts of Dynamic Resource Allocation. Capacities and counters are in thousandths. */
@NullMarked
package dev.berth.core.model.devices;

import org.jspecify.annotations.NullMarked;
