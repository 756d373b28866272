# SPDX-License-Identifier: GPL-2.0
#
# The emulator's devices. The board brings ACPI, the serial ports and the RTC.
CONFIG_I440FX=y
CONFIG_HPET=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
