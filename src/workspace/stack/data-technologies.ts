import type { TechnologyGroup } from './technology-group.ts';

/** A driver's version is not the database's, so only an image tag provides a version in these categories. */
export const DATA_TECHNOLOGIES: TechnologyGroup[] = [
  {
    category: 'database',
    technologies: {
      'Neon PostgreSQL': 'npm:@neondatabase/serverless',
      PlanetScale: 'npm:@planetscale/database',
      CockroachDB: 'engine:cockroachdb image:cockroach',
      PostgreSQL:
        'npm:pg npm:postgres npm:pg-promise npm:@vercel/postgres pypi:psycopg* pypi:asyncpg pypi:pg8000 go:github.com/lib/pq go:github.com/jackc/pgx go:gorm.io/driver/postgres gem:pg maven:org.postgresql:* cargo:postgres cargo:tokio-postgres cargo:sqlx/postgres cargo:diesel/postgres cargo:sea-orm/sqlx-postgres composer:ext-pgsql composer:ext-pdo_pgsql engine:postgres engine:postgresql engine:postgis engine:pg engine:pgsql image:postgres image:postgis image:pgvector',
      MySQL:
        'npm:mysql npm:mysql2 pypi:mysqlclient pypi:pymysql pypi:mysql-connector-python pypi:aiomysql go:github.com/go-sql-driver/mysql go:gorm.io/driver/mysql gem:mysql2 gem:trilogy maven:com.mysql:* maven:mysql:* cargo:mysql cargo:sqlx/mysql cargo:diesel/mysql composer:ext-mysqli composer:ext-pdo_mysql engine:mysql engine:mysql2 engine:trilogy image:mysql',
      MariaDB: 'npm:mariadb pypi:mariadb maven:org.mariadb.jdbc:* engine:mariadb image:mariadb',
      'SQL Server':
        'npm:mssql npm:tedious pypi:pymssql go:github.com/microsoft/go-mssqldb gem:tiny_tds maven:com.microsoft.sqlserver:* cargo:tiberius engine:sqlserver engine:mssql engine:sqlsrv',
      'Oracle Database': 'npm:oracledb pypi:oracledb pypi:cx-oracle maven:com.oracle.database.jdbc:* engine:oracle',
      MongoDB:
        'npm:mongodb npm:mongoose pypi:pymongo pypi:motor pypi:mongoengine pypi:beanie go:go.mongodb.org/mongo-driver gem:mongo gem:mongoid maven:org.mongodb:* maven:org.springframework.boot:spring-boot-starter-data-mongodb cargo:mongodb composer:mongodb/* engine:mongodb image:mongo',
      'Cloud Spanner':
        'npm:@google-cloud/spanner pypi:google-cloud-spanner go:cloud.google.com/go/spanner maven:com.google.cloud:google-cloud-spanner',
      Firestore:
        'npm:@google-cloud/firestore pypi:google-cloud-firestore go:cloud.google.com/go/firestore gem:google-cloud-firestore maven:com.google.cloud:google-cloud-firestore composer:google/cloud-firestore file:firestore.rules',
      Bigtable: 'npm:@google-cloud/bigtable pypi:google-cloud-bigtable go:cloud.google.com/go/bigtable',
      DynamoDB:
        'npm:@aws-sdk/client-dynamodb npm:dynamoose pypi:pynamodb go:github.com/aws/aws-sdk-go-v2/service/dynamodb gem:aws-sdk-dynamodb maven:software.amazon.awssdk:dynamodb cargo:aws-sdk-dynamodb',
      'Cosmos DB': 'npm:@azure/cosmos pypi:azure-cosmos',
      Cassandra: 'npm:cassandra-driver pypi:cassandra-driver go:github.com/gocql/gocql image:cassandra',
      Neo4j: 'npm:neo4j-driver pypi:neo4j maven:org.neo4j.driver:* image:neo4j',
      CouchDB: 'npm:nano image:couchdb',
      Convex: 'npm:convex',
      Turso: 'npm:@libsql/client engine:turso',
      SQLite:
        'npm:sqlite3 npm:better-sqlite3 pypi:aiosqlite go:github.com/mattn/go-sqlite3 go:modernc.org/sqlite go:gorm.io/driver/sqlite gem:sqlite3 maven:org.xerial:sqlite-jdbc cargo:rusqlite cargo:sqlx/sqlite cargo:diesel/sqlite engine:sqlite engine:sqlite3',
      H2: 'maven:com.h2database:h2 engine:h2',
    },
  },
  {
    category: 'database',
    tier: 'secondary',
    technologies: {
      Redis:
        'npm:redis npm:ioredis npm:@upstash/redis npm:@vercel/kv pypi:redis pypi:aioredis pypi:django-redis go:github.com/redis/go-redis go:github.com/go-redis/redis go:github.com/gomodule/redigo gem:redis maven:redis.clients:jedis maven:io.lettuce:* maven:org.springframework.boot:spring-boot-starter-data-redis cargo:redis composer:predis/predis image:redis',
      Valkey: 'pypi:valkey npm:iovalkey image:valkey',
      Memcached: 'npm:memcached npm:memjs pypi:pymemcache gem:dalli go:github.com/bradfitz/gomemcache image:memcached',
      Elasticsearch:
        'npm:@elastic/elasticsearch pypi:elasticsearch go:github.com/elastic/go-elasticsearch gem:elasticsearch maven:co.elastic.clients:* composer:elasticsearch/elasticsearch image:elasticsearch',
      OpenSearch: 'npm:@opensearch-project/opensearch pypi:opensearch-py image:opensearch',
      Meilisearch: 'npm:meilisearch pypi:meilisearch image:meilisearch',
      ClickHouse:
        'npm:@clickhouse/client pypi:clickhouse-* go:github.com/clickhouse/clickhouse-go image:clickhouse-server',
      BigQuery:
        'npm:@google-cloud/bigquery pypi:google-cloud-bigquery go:cloud.google.com/go/bigquery gem:google-cloud-bigquery maven:com.google.cloud:google-cloud-bigquery',
      Snowflake: 'npm:snowflake-sdk pypi:snowflake-connector-python',
      DuckDB: 'npm:duckdb pypi:duckdb',
      InfluxDB: 'npm:@influxdata/influxdb-client pypi:influxdb-client image:influxdb',
      Pinecone: 'npm:@pinecone-database/pinecone pypi:pinecone pypi:pinecone-client',
      Qdrant: 'npm:@qdrant/js-client-rest pypi:qdrant-client cargo:qdrant-client image:qdrant',
      Weaviate: 'npm:weaviate-client pypi:weaviate-client image:weaviate',
      Chroma: 'npm:chromadb pypi:chromadb',
      Milvus: 'npm:@zilliz/milvus2-sdk-node pypi:pymilvus image:milvus',
    },
  },
  {
    category: 'orm',
    technologies: {
      Prisma: 'npm:@prisma/client npm:prisma pypi:~prisma',
      Drizzle: 'npm:drizzle-orm',
      TypeORM: 'npm:typeorm',
      Sequelize: 'npm:sequelize',
      MikroORM: 'npm:@mikro-orm/core',
      Mongoose: 'npm:mongoose',
      'Objection.js': 'npm:objection',
      Kysely: 'npm:kysely',
      Knex: 'npm:knex',
      SQLModel: 'pypi:sqlmodel',
      SQLAlchemy: 'pypi:sqlalchemy pypi:~flask-sqlalchemy',
      'Tortoise ORM': 'pypi:tortoise-orm',
      Peewee: 'pypi:peewee',
      MongoEngine: 'pypi:mongoengine',
      'Django ORM': 'pypi:~django',
      GORM: 'go:~gorm.io/gorm go:~github.com/jinzhu/gorm',
      Ent: 'go:entgo.io/ent',
      Bun: 'go:~github.com/uptrace/bun',
      sqlc: 'file:sqlc.yaml',
      Mongoid: 'gem:mongoid',
      Sequel: 'gem:sequel',
      'Active Record': 'gem:~activerecord gem:~rails',
      'Spring Data JPA': 'maven:~org.springframework.boot:spring-boot-starter-data-jpa',
      Hibernate:
        'maven:org.hibernate.orm:* maven:org.hibernate:hibernate-core maven:~io.quarkus:quarkus-hibernate-orm*',
      MyBatis: 'maven:~org.mybatis*',
      jOOQ: 'maven:org.jooq:jooq',
      Exposed: 'maven:org.jetbrains.exposed:*',
      Diesel: 'cargo:diesel',
      SeaORM: 'cargo:sea-orm',
      SQLx: 'cargo:sqlx',
      Doctrine: 'composer:doctrine/orm',
      Eloquent: 'composer:~illuminate/database composer:~laravel/framework',
    },
  },
  {
    category: 'queue',
    technologies: {
      Temporal:
        'npm:@temporalio/* pypi:temporalio go:go.temporal.io/sdk maven:io.temporal:* gem:temporalio composer:temporal/sdk',
      Celery: 'pypi:celery',
      RQ: 'pypi:rq',
      Dramatiq: 'pypi:dramatiq',
      Airflow: 'pypi:apache-airflow',
      Prefect: 'pypi:prefect',
      BullMQ: 'npm:bullmq npm:bull',
      Inngest: 'npm:inngest',
      Sidekiq: 'gem:sidekiq',
      Resque: 'gem:resque',
      Asynq: 'go:github.com/hibiken/asynq',
      Kafka:
        'npm:kafkajs pypi:kafka-python pypi:confluent-kafka pypi:aiokafka go:github.com/segmentio/kafka-go go:github.com/ibm/sarama gem:karafka maven:org.apache.kafka:* maven:org.springframework.kafka:* cargo:rdkafka image:kafka image:cp-kafka',
      RabbitMQ:
        'npm:amqplib pypi:pika pypi:aio-pika go:github.com/rabbitmq/amqp091-go gem:bunny maven:com.rabbitmq:* cargo:lapin composer:php-amqplib/php-amqplib image:rabbitmq',
      NATS: 'npm:nats pypi:nats-py go:github.com/nats-io/nats.go image:nats',
      'Pub/Sub':
        'npm:@google-cloud/pubsub pypi:google-cloud-pubsub go:cloud.google.com/go/pubsub gem:google-cloud-pubsub maven:com.google.cloud:google-cloud-pubsub',
      'Cloud Tasks': 'npm:@google-cloud/tasks pypi:google-cloud-tasks',
    },
  },
];
