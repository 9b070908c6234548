/** Dynamic Resource Allocation: what devices count as, and where a pod can get them. */
@NullMarked
package dev.berth.core.devices;

import org.jspecify.annotations.NullMarked;
