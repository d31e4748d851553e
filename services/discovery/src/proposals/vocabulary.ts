import { wordSet } from "./words.ts";

export const readingVerbs = wordSet(`
  get list search find fetch read query lookup look show view describe count check inspect retrieve browse
  calculate compute compare estimate preview analyze analyse explain summarize summarise validate detect
  extract parse display enumerate discover explore peek locate recommend suggest forecast predict
  determine examine diff grep ls whoami ping echo geocode translate filter
  obtener listar buscar consultar obter obtenir lister rechercher chercher lire abrufen suchen lesen anzeigen`);

/** Verbs that change something, and that a tool's name hardly ever uses as a noun. */
export const writingVerbs = wordSet(`
  create add insert append prepend write save put upsert update modify edit change set unset replace rename move
  delete remove destroy erase purge wipe clear reset drop truncate prune discard revoke cancel terminate kill stop
  start restart resume pause suspend activate deactivate enable disable toggle freeze unfreeze lock unlock unblock
  send submit publish unpublish notify invite reply approve reject decline accept confirm dismiss acknowledge ack
  assign unassign attach detach unlink subscribe unsubscribe unfollow unstar unpin unarchive reopen close mark
  execute exec invoke trigger rerun retry install uninstall upgrade downgrade migrate restore revert rollback undo
  pay buy sell withdraw redeem renew enroll enrol register unregister deregister reserve reschedule escalate
  upload import sync synchronize apply generate make initialize init configure manage manipulate mutate provision
  grant authorize authenticate login logout signup rotate regenerate overwrite increment decrement consume dequeue
  enqueue pop ban unban mute unmute kick join leave click press navigate drag scroll hover fill adjust reorder
  empty flush clean cleanup finalize finalise expire extend waive snooze promote demote remind respond give abort
  reboot shutdown mint burn donate amend reverse forget remember ingest spawn allocate upvote prioritize dispatch
  crear eliminar borrar actualizar enviar cancelar criar excluir atualizar supprimer modifier envoyer annuler
  erstellen senden`);

/** Words that change something as a verb, but as often name what is being read: `refund_order`, `get_refund`. */
export const twoFacedWords = wordSet(`
  refund transfer charge order book purchase checkout capture void payout deposit credit debit exchange swap trade
  dispute claim issue request commit merge push pull fork clone copy duplicate tag label star pin flag follow branch track
  like vote rate review comment post share forward email message call schedule record log store archive block link
  run deploy build release patch launch open connect disconnect switch export download resolve verify sign complete
  process convert transform render scale refresh use place draft split format type select play print wire new end
  take bid stake transition`);

/** They tell what comes back, which a write's description may also do. */
export const answeringVerbs = wordSet("return provide obtain identify");

/** Reading verbs that are as often the thing being changed: `shuffle_list`, `stock_count`. */
export const nounLikeVerbs = wordSet("list view query count check preview filter estimate display forecast");

/** Also knows what `re` and `un` make of such a word: `resend`, `unshare`. */
export function isWritingVerb(word: string): boolean {
  const root = /^(?:re|un)(.{3,})/.exec(word)?.[1] ?? "";
  return writingVerbs.has(word) || (!twoFacedWords.has(word) && (writingVerbs.has(root) || twoFacedWords.has(root)));
}

export const mayWrite = (word = "") => isWritingVerb(word) || twoFacedWords.has(word);

export const readingNouns = wordSet(`
  status info information details detail history stats statistics summary balance overview metadata health help
  docs documentation version log logs`);

/** What makes a write worse than `low`. */
export const harm = {
  arbitraryCode: wordSet("exec execute eval shell bash powershell sudo sql script command cmd"),
  irreversible: wordSet("destroy erase purge wipe drop truncate terminate"),
  removing: wordSet(
    "delete remove close cancel revoke deactivate disable reset clear kill prune discard ban overwrite",
  ),
  whole: wordSet("account organization organisation tenant workspace database repository project user customer all"),
  movingMoney: wordSet("wire payout withdraw withdrawal"),
  money: wordSet(`
    refund pay payment charge transfer purchase buy sell order checkout capture void deposit credit debit exchange
    trade swap redeem invoice subscription reversal donation book booking return dispute fund money amount`),
  access: wordSet("password credential secret token key permission role privilege owner ownership admin mfa otp"),
  contact: wordSet("address email phone beneficiary payee"),
  outward: wordSet("send publish notify invite merge push deploy release approve run trigger invoke install call sms"),
};

/** Chinese and Japanese put no spaces between words, so their verbs are found as substrings. */
export const unspaced = {
  reading: /获取|獲取|查询|查詢|查看|查找|搜索|搜尋|检索|列出|读取|计算|分析|返回|推荐|取得|検索|一覧|조회|검색/,
  writing:
    /创建|建立|新建|新增|添加|删除|刪除|移除|修改|更改|编辑|写入|保存|发送|提交|上传|执行|取消|冻结|退款|支付|转账|下单|设置|部署|生成|作成|削除|送信|変更|생성|삭제|수정/,
};
