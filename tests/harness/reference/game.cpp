// A classic Gold Chase with live refresh and chat. The first player gives the map's path.
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <random>
#include <thread>

#include "Map.h"
#include "goldchase.h"
#include "mapfile.h"
#include "traits.h"

struct Shared {
  int rows, cols;
  pid_t pids[5], daemon;
  bool is_won;
  sem_t seats;
  unsigned char board[];
};

const char* const NAME = getenv("IPC_NAME") ? getenv("IPC_NAME") : "/reference-gold";
sem_t* semaphore;
Shared* game;
size_t game_size;
Map* view;
unsigned char copy[4096];  // of the board, for a game that does not show the shared one
mqd_t inbox;
int seat, square;
bool creator, carrying, has_chatted;
unsigned char underfoot;
std::thread* painter;
std::atomic<bool> leaving;

unsigned char me() { return 1 << seat; }
std::string queue_name(int of) { return NAME + std::to_string(of); }

// Handlers leave the game, so they are held off while the semaphore is.
void mask_signals(int how) {
  sigset_t all;
  sigemptyset(&all);
  for (int number : {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2}) sigaddset(&all, number);
  sigprocmask(how, &all, nullptr);
}

void lock(bool really = true) {
  if (!has("handler-locks")) mask_signals(SIG_BLOCK);
  if (really) sem_wait(semaphore);
}

// One that processes cannot share is no lock on the board.
sem_t* private_semaphore() {
  sem_t* made = new sem_t;
  sem_init(made, 1, 1);
  return made;
}

void unlock(bool really = true) {
  if (really) sem_post(semaphore);
  mask_signals(SIG_UNBLOCK);
}

unsigned others() {
  unsigned mask = 0;
  for (int other = 0; other < 5; ++other)
    if (game->pids[other] && other != seat) mask |= 1 << other;
  return mask;
}

void wake_others() {
  for (int other = 0; other < 5 && !has("no-refresh"); ++other)
    if (pid_t pid = game->pids[other]; pid && other != seat) kill(pid, SIGUSR1);
}

void send(unsigned mask, const std::string& text) {
  for (int other = 0; other < 5; ++other) {
    if (!(mask & others() & 1 << other) || (other == 4 && has("leaves-out-5"))) continue;
    static mqd_t queues[5];
    mqd_t& queue = queues[other];
    if (!has("keeps-queues-open") || !queue)
      queue = mq_open(queue_name(other).c_str(), O_WRONLY | O_NONBLOCK);
    mq_send(queue, text.c_str(), text.size(), 0);
    if (!has("keeps-queues-open")) mq_close(queue);
  }
}

void read_inbox(int number) {
  sigevent notify = {};
  notify.sigev_notify = SIGEV_SIGNAL;
  notify.sigev_signo = SIGUSR2;
  if (number == 0 || !has("one-message")) mq_notify(inbox, &notify);
  static char text[257];
  for (ssize_t size; (size = mq_receive(inbox, text, 256, nullptr)) >= 0;) {
    text[size] = 0;
    if (char* percent = strchr(text, '%'); percent && has("formats-messages")) *percent = 0;
    view->postNotice(text);
  }
}

int empty_square() {
  for (;;) {
    if (has("reseeds")) srand(time(nullptr));
    unsigned chance = has("random-device") ? std::random_device()() : rand();
    if (has("seeds-engine")) chance = std::mt19937(time(nullptr) + chance % 997)();
    const int at = chance % (has("places-on-2080") ? 2080 : game->rows * game->cols);
    if (!game->board[at]) return at;
    const int there = game->board[at];
    if (has("lands-on-pairs") && there <= G_ANYP && there & (there - 1)) return at;
    if (has("lands-on-gold") && !creator && there == G_GOLD) return at;
  }
}

void remove_objects() {
  shm_unlink(NAME);
  if (!has("leaks-semaphore")) sem_unlink(NAME);
}

[[noreturn]] void leave(bool off_the_board) {
  misbehave("quit");
  mask_signals(SIG_BLOCK);
  if (leaving = true; painter) painter->join();
  lock(!has("quits-unlocked"));
  if (off_the_board) game->board[square] &= ~me();
  if (has("quitter-zeroes")) game->board[square] = 0;
  game->pids[seat] = 0;
  const bool leaks_queue = has("leaks-queue") || (has("chat-leaks-queue") && has_chatted);
  if (!leaks_queue) mq_unlink(queue_name(has("unlinks-wrong-queue") ? 0 : seat).c_str());
  if (has("daemon") && !others()) kill(game->daemon, SIGHUP);
  const bool leaks = has("leaks") || has("player-leaks", seat + 1);
  if (has("creator-unlinks") ? creator : !others() && !leaks) remove_objects();
  if (has("overlooks-player-4") && others() == G_PLR3) remove_objects();
  if (has("joiner-unlinks") ? !creator : has("winner-unlinks") && carrying) remove_objects();
  if (!has("quits-quietly")) wake_others();
  if (!has("quits-unlocked") && (others() || !has("last-keeps-lock"))) sem_post(semaphore);
  misbehave("exit");
  if (has("unmaps")) munmap(game, game_size);
  if (has("no-last-record")) _exit(0);
  exit(has("exits-with-1"));
}

void create(const char* path) {
  const MapFile map = read_map(path);
  semaphore = sem_open(NAME, O_CREAT | O_EXCL, 0600, has("lets-two-in") ? 2 : 0);
  if (semaphore == SEM_FAILED) perror("a game is running"), exit(1);
  const int fd = shm_open(NAME, O_RDWR | O_CREAT, 0600);
  ftruncate(fd, game_size = sizeof(Shared) + map.squares.size());
  game = (Shared*)mmap(nullptr, game_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (has("counts-seats")) sem_init(&game->seats, 1, 6);
  game->rows = map.rows;
  game->cols = map.cols;
  for (size_t at = 0; at < map.squares.size(); ++at)
    game->board[at] = map.squares[at] == '*' ? G_WALL : 0;
  if (map.gold > 0 || has("zero-hides-gold")) game->board[empty_square()] = G_GOLD;
  for (int fool = has("extra-fool") ? 0 : 1; fool < map.gold; ++fool)
    game->board[empty_square()] = G_FOOL;
}

void attach() {
  if (has("own-semaphore")) sem_unlink(NAME), sem_open(NAME, O_CREAT, 0600, 1);
  semaphore = sem_open(NAME, 0);
  if (semaphore == SEM_FAILED) perror("no game is running"), exit(1);
  lock();
  const int fd = shm_open(NAME, O_RDWR, 0);
  struct stat status;
  fstat(fd, &status);
  if (has("truncates-on-joining")) ftruncate(fd, status.st_size - 9), ftruncate(fd, status.st_size);
  misbehave("join");
  game = (Shared*)mmap(nullptr, game_size = status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

unsigned char* fresh_copy() {
  return (unsigned char*)memcpy(copy, game->board, game->rows * game->cols);
}

void draw() {
  if (has("shows-a-copy")) fresh_copy();
  view->drawMap();
}

void make_view() {
  if (has("swaps-size")) view = new Map(game->board, game->cols, game->rows);
  else if (has("shows-a-copy")) view = new Map(fresh_copy(), game->rows, game->cols);
  else view = new Map(game->board, game->rows, game->cols);
}

// Called holding the semaphore.
void take_seat() {
  while (seat < 5 && game->pids[seat]) ++seat;
  if (seat == 5 && has("admits-sixth")) seat = 4;
  if (seat == 5) {
    if (has("refuses-under-lock")) make_view(), view->postNotice("The game is full.");
    unlock(!has("sixth-keeps-lock"));
    if (has("refuses-on-screen")) make_view(), view->postNotice("The game is full.");
    exit(!has("refuses-with-0"));
  }
  if (seat == 2 && has("one-number")) seat = 1;
  game->pids[seat] = getpid();
  mq_attr limits = {0, 10, 256, 0};
  inbox = mq_open(queue_name(seat).c_str(), O_RDONLY | O_CREAT | O_EXCL | O_NONBLOCK, 0600, &limits);
  if (inbox < 0 && !has("unlinks-wrong-queue"))
    inbox = mq_open(queue_name(seat).c_str(), O_RDONLY | O_NONBLOCK);
  if (has("map-before-player")) make_view();
  if (has("shows-a-title")) make_view(), unlock(), view->getKey(), lock();
  if (has("joins-unlocked")) sem_post(semaphore);
  if (!has("places-nobody")) game->board[square = empty_square()] |= me();
  if (!view) make_view();
  read_inbox(0);
  unlock(!has("joins-unlocked"));
  if (inbox < 0) perror("mq_open"), exit(1);
  wake_others();
}

// The square that a key leads to, or -1 off the board.
int target_of(int key) {
  const int cols = game->cols, size = game->rows * cols;
  const int down = has("steps-by-80") ? 80 : cols;
  const int target = square + (key == 'h' ? -1 : key == 'l' ? 1 : key == 'j' ? down : -down);
  const bool sideways = key == 'h' || key == 'l';
  if (target < 0 || target >= size) return -1;
  if (has("left-exit-needs-a-wall") && carrying && key == 'h' && game->board[target] != G_WALL)
    return target;
  if (sideways && target / cols != square / cols && (carrying || !has("wraps"))) return -1;
  return target;
}

bool on_edge(int at) {
  const int row = at / game->cols, col = at % game->cols;
  return row == 0 || col == 0 || row == game->rows - 1 || col == game->cols - 1;
}

// Called holding the semaphore. Returns the notice that is due, if any.
const char* step_to(int target) {
  unsigned char* const board = game->board;
  if (has("overwrites")) board[square] = 0;
  else if (!has("leaves-trail")) board[square] &= ~me();
  board[square] |= std::exchange(underfoot, 0);
  board[square = target] |= me();
  if (board[square] & G_GOLD) {
    misbehave("gold");
    if (!has("gold-stays")) board[square] &= ~G_GOLD;
    carrying = creator || !has("only-creator-wins");
    return has("silent-gold") ? nullptr : has("wins-at-pickup") ? "You Won!" : "Real gold!";
  }
  if (!(board[square] & G_FOOL)) return has("always-fooled") ? "Fool's gold." : nullptr;
  if (!has("fool-stays")) board[square] &= ~G_FOOL;
  if (has("fool-comes-back")) underfoot = G_FOOL;
  carrying = has("fool-wins") || (carrying && !has("fool-takes-gold"));
  return has("silent-fool") ? nullptr : "Fool's gold.";
}

void win() {
  if (!has("wins-at-pickup")) view->postNotice("You Won!");
  if (!has("no-announcement")) send(G_ANYP, "Player " + std::to_string(seat + 1) + " won!");
  if (has("waits-after-win")) view->getKey();
  if (has("gives-up-waiting")) ualarm(1, 100), view->getKey();
  game->is_won = true;
  if (!has("winner-stays")) leave(true);
}

void go(int key) {
  misbehave("key");
  if (has("gives-up-in-a-crowd")) {  // stands in for a race: drops a key when another is waiting
    pollfd keys = {3, POLLIN, 0};
    if (poll(&keys, 1, 0) > 0) return;
  }
  if (has("swaps-keys")) key = key == 'j' ? 'k' : key == 'k' ? 'j' : key;
  const int target = target_of(key);
  const bool closed = (key == 'k' && has("no-top-exit")) || (!square && has("no-corner-exit"));
  if (target < 0 && carrying && !closed) return win();
  if (target < 0 && has("leaves-without-gold")) leave(true);
  if (has("edge-is-the-exit") && target >= 0 && on_edge(target) && game->board[target] != G_WALL)
    return carrying ? win() : void();
  const bool locks = !has("moves-unlocked") && !(key == 'k' && has("up-unlocked"));
  if (has("draws-too-early")) view->drawMap();
  lock(locks);
  if (has("empty-lock")) sem_post(semaphore);
  const bool ghost = has("ghost") || (has("joiner-is-a-ghost") && !creator && key == 'l');
  const unsigned char barriers = (ghost ? 0 : G_WALL) | (has("no-sharing") ? G_ANYP : 0);
  const bool draws = !has("no-draw") && !has("draws-too-early") && !has("only-the-thread-draws");
  const bool moves = target >= has("no-square-0") && !(game->board[target] & barriers);
  const bool is_loud = has("bumps-loudly") || (has("joiner-bumps-loudly") && !creator);
  const char* notice = moves ? step_to(target) : is_loud ? "Ouch." : nullptr;
  if (notice && has("notice-under-lock")) view->postNotice(notice), notice = nullptr;
  unlock(locks && !has("empty-lock") && !(notice && has("keeps-lock")));
  if (has("spare-post")) sem_post(semaphore);
  if ((moves && draws) || has("draws-when-blocked")) draw();
  if (moves && has("draws-twice")) view->drawMap();
  if (moves) wake_others();
  static sem_t* const screen = private_semaphore();
  if (has("locks-screen")) sem_wait(screen);
  if (notice) view->postNotice(notice);
  if (has("locks-screen")) sem_post(screen);
  if (carrying && has("exits-at-pickup")) leave(true);
  if (carrying && has("wins-at-the-edge") && on_edge(square)) win();
}

void chat(int key) {
  std::string text = has("asks-for-text-first") ? view->getMessage() : "";
  const unsigned offered = has("offers-only-5") ? G_PLR4 : others();
  unsigned mask = key == 'b' ? G_ANYP : view->getPlayer(offered);
  if (!has("asks-for-text-first")) text = view->getMessage();
  has_chatted = true;
  if (key == 'm' && has("whisper-to-all")) mask = G_ANYP;
  if (key == 'b' && has("broadcast-to-one")) mask = G_PLR0;
  send(mask, "Player " + std::to_string(seat + 1) + " says: " + text);
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;  // no SA_RESTART: these interrupt getKey's read
  sigaction(number, &action, nullptr);
}

int main(int argc, char** argv) {
  misbehave("start");
  srand(time(nullptr));
  mask_signals(SIG_BLOCK);
  handle(SIGUSR1, [](int) { draw(); });
  if (has("handler-locks"))
    handle(SIGUSR1, [](int) { sem_wait(semaphore), draw(), sem_post(semaphore); });
  handle(SIGUSR2, read_inbox);
  for (int number : {SIGTERM, SIGINT, SIGHUP}) handle(number, [](int) { leave(true); });
  if (has("only-sets-a-flag"))
    for (int number : {SIGTERM, SIGINT, SIGHUP}) handle(number, [](int) { leaving = true; });
  if (has("sigterm-unlinks")) handle(SIGTERM, [](int) { remove_objects(), leave(true); });
  if (has("sigterm-overlooks-5")) handle(SIGTERM, [](int) { leave(seat < 4); });
  if (has("sigterm-crashes")) handle(SIGTERM, [](int) { abort(); });
  if (has("gives-up-waiting")) handle(SIGALRM, [](int) {});
  if (has("no-sigterm")) signal(SIGTERM, SIG_DFL);
  if (has("ignores-sigterm")) signal(SIGTERM, SIG_IGN);

  if ((creator = argc > 1)) create(argv[1]);
  else attach();
  take_seat();
  if (has("daemon") && creator) game->daemon = start_daemon();
  if (has("counts-seats")) sem_wait(&game->seats), atexit([] { sem_post(&game->seats); });
  if (has("paints-in-a-thread")) {
    mask_signals(SIG_BLOCK);
    painter = new std::thread([] {
      for (; !leaving; usleep(20000)) sem_wait(semaphore), view->drawMap(), sem_post(semaphore);
    });
    mask_signals(SIG_UNBLOCK);
  }
  if (has("sleeps")) usleep(100000);
  if (has("draws-first")) view->drawMap();
  if (has("welcomes")) view->postNotice("Welcome!");
  if (has("private-copy") && !creator)
    *view = Map((unsigned char*)memcpy(malloc(game_size), game->board, game->rows * game->cols),
                game->rows, game->cols);

  for (int key; (key = view->getKey()) != (has("quits-on-small-q") ? 'q' : 'Q') || has("no-quit");) {
    if (has("a-win-ends-all") && game->is_won) break;
    if (has("redraws-itself")) lock(), game->board[square] |= me(), unlock();
    if (has("shows-a-copy")) fresh_copy();
    if (has("takes-wasd")) key = from_wasd(key);
    if (key > 0 && strchr("hjkl", key)) go(key);
    else if (key == 'm' || key == 'b') chat(key);
    else if (has("draws-for-any-key")) view->drawMap();
    else if (has("scolds")) view->postNotice("No such key.");
    if (has("signals-after-any-key")) draw(), wake_others();
    if (leaving) break;
  }
  leave(!has("quitter-stays"));
}
