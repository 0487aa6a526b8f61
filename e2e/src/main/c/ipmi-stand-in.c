/* An LD_PRELOAD stand-in for the OpenIPMI device, where there is no guest with the real driver.
 *
 * Opening a path under /dev/ipmi that is a socket connects to the DriverStandIn behind it; /dev/ipmi0 leads
 * to $IPMI_STAND_IN if that is set. The handle is that connection, so poll, select and exit are the real ones. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/ipmi.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* The server's answer to an open is one of these, or an errno. */
enum { GRANTED = 0, LEAK_ORDINARY = 0xFE, LEAK_DEVICE = 0xFF };
enum { NOT_OURS, OURS, NEVER_CLOSED };
enum { MAX_FD = 65536, ORDINARY_LEAK_PER_OPEN = 20 };

struct __attribute__((packed)) frame {
  int64_t id;
  uint8_t controller, channel, lun, netfn, command;
  uint16_t length;
  uint8_t data[IPMI_MAX_MSG_LENGTH];
};

static volatile char handles[MAX_FD];
static char device[sizeof((struct sockaddr_un){0}).sun_path];

static int fail(int error) {
  errno = error;
  return -1;
}

static int is_ours(int fd) { return fd >= 0 && fd < MAX_FD && handles[fd] != NOT_OURS; }

static const char *server_for(const char *path) {
  struct stat status;
  if (!strcmp(path, "/dev/ipmi0") && getenv("IPMI_STAND_IN")) return getenv("IPMI_STAND_IN");
  return strstr(path, "/dev/ipmi") && !stat(path, &status) && S_ISSOCK(status.st_mode) ? path : NULL;
}

int open(const char *path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  int mode = va_arg(arguments, int);
  va_end(arguments);
  const char *server = server_for(path);
  if (!server) return syscall(SYS_openat, AT_FDCWD, path, flags, mode);

  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path, server, sizeof address.sun_path - 1);
  char client[64] = {0}; /* lets the server make one pod leak, and not its replacement */
  strncpy(client, getenv("POD_UID") ? getenv("POD_UID") : "", sizeof client - 1);
  int fd = socket(AF_UNIX, SOCK_STREAM | (flags & O_CLOEXEC), 0);
  if (fd < 0) return -1;
  unsigned char verdict = ENODEV;
  if (fd < MAX_FD && !connect(fd, (void *)&address, sizeof address) && send(fd, client, sizeof client, MSG_NOSIGNAL) > 0) {
    while (recv(fd, &verdict, 1, 0) < 0 && errno == EINTR) continue;
  }
  if (verdict != GRANTED && verdict < LEAK_ORDINARY) {
    syscall(SYS_close, fd);
    return fail(verdict);
  }
  for (int i = 0; verdict == LEAK_ORDINARY && i < ORDINARY_LEAK_PER_OPEN; i++) {
    syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY);
  }
  strncpy(device, path, sizeof device - 1);
  handles[fd] = verdict == LEAK_DEVICE ? NEVER_CLOSED : OURS;
  return fd;
}

int open64(const char *, int, ...) __attribute__((alias("open")));
int __open_2(const char *path, int flags) { return open(path, flags, 0); }
int __open64_2(const char *path, int flags) { return open(path, flags, 0); }

int access(const char *path, int mode) { /* FreeIPMI checks this first */
  return server_for(path) ? 0 : syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

int close(int fd) {
  if (is_ours(fd)) {
    if (handles[fd] == NEVER_CLOSED) return 0;
    /* Waits for the server to hang up, so that its count of handles is exact when this returns. */
    struct frame unread;
    shutdown(fd, SHUT_WR);
    while (recv(fd, &unread, sizeof unread, 0) > 0) continue;
    handles[fd] = NOT_OURS;
  }
  return syscall(SYS_close, fd);
}

/* Shows the handle in /proc/self/fd as the kernel would show a device's. */
ssize_t readlink(const char *path, char *target, size_t size) {
  int fd;
  if (sscanf(path, "/proc/self/fd/%d", &fd) != 1 || !is_ours(fd)) {
    return syscall(SYS_readlinkat, AT_FDCWD, path, target, size);
  }
  size_t length = strnlen(device, size < sizeof device ? size : sizeof device);
  memcpy(target, device, length);
  return length;
}

static int send_command(int fd, const struct ipmi_req *request) {
  if (request->msg.data_len > IPMI_MAX_MSG_LENGTH) return fail(EMSGSIZE);
  struct frame frame = {request->msgid, IPMI_BMC_SLAVE_ADDR, 0, 0, request->msg.netfn, request->msg.cmd, request->msg.data_len, {0}};
  const struct ipmi_ipmb_addr *bridged = (void *)request->addr;
  if (bridged->addr_type == IPMI_IPMB_ADDR_TYPE) {
    frame.controller = bridged->slave_addr;
    frame.channel = bridged->channel;
    frame.lun = bridged->lun;
  } else if (bridged->addr_type == IPMI_SYSTEM_INTERFACE_ADDR_TYPE && bridged->channel == IPMI_BMC_CHANNEL) {
    frame.lun = ((const struct ipmi_system_interface_addr *)request->addr)->lun;
  } else {
    return fail(EINVAL);
  }
  memcpy(frame.data, request->msg.data, frame.length);
  return send(fd, &frame, sizeof frame, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

static int receive_reply(int fd, struct ipmi_recv *reply) {
  struct frame frame;
  ssize_t received = recv(fd, &frame, sizeof frame, MSG_DONTWAIT);
  if (received != sizeof frame) return fail(received == 0 ? ENODEV : EAGAIN);
  struct ipmi_system_interface_addr from = {IPMI_SYSTEM_INTERFACE_ADDR_TYPE, IPMI_BMC_CHANNEL, frame.lun};
  int cut = frame.length > reply->msg.data_len;
  reply->recv_type = IPMI_RESPONSE_RECV_TYPE;
  reply->addr_len = sizeof from;
  memcpy(reply->addr, &from, sizeof from);
  reply->msgid = frame.id;
  reply->msg.netfn = frame.netfn;
  reply->msg.cmd = frame.command;
  if (!cut) reply->msg.data_len = frame.length;
  memcpy(reply->msg.data, frame.data, reply->msg.data_len);
  return cut ? fail(EMSGSIZE) : 0;
}

int ioctl(int fd, unsigned long operation, ...) {
  va_list arguments;
  va_start(arguments, operation);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  if (!is_ours(fd)) return syscall(SYS_ioctl, fd, operation, argument);
  switch ((unsigned)operation) {
  case IPMICTL_SEND_COMMAND:
    return send_command(fd, argument);
  case IPMICTL_RECEIVE_MSG_TRUNC:
    return receive_reply(fd, argument);
  case IPMICTL_SET_GETS_EVENTS_CMD:
  case IPMICTL_SET_MY_ADDRESS_CMD:
    return 0;
  default:
    return fail(ENOTTY);
  }
}
